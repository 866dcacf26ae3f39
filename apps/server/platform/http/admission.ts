import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';
import { authenticate } from '#libs/domain/access/caller';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { Keys } from '#libs/keys/keys';
import type { Workspaces } from '../workspaces/workspaces.js';
import { noSuchRoute } from './problems.js';
import { bearerToken, type Request, workspaceOf } from './request.js';

/** Checks the credential in a request's headers, and refuses by throwing. */
type Admission = (state: RecordReader, keys: Keys, request: Request) => unknown;

interface AdmissionConfig {
  admission?: Admission | 'signed-body';
}

/** For a route whose callers hold something other than a member's token. */
export function AdmittedBy(admission: AdmissionConfig['admission']): MethodDecorator {
  return RouteConfig({ admission });
}

/** No body is read for a stranger. The route checks its caller again, since a body may take minutes to arrive. */
export function admitBeforeReading(fastify: FastifyInstance, workspaces: Workspaces): void {
  const member: Admission = (state, keys, request) =>
    authenticate(state, keys.tokenHash(bearerToken(request)), workspaces.clock.now());

  /** Spares most requests a look-up of the head. */
  function isKnown(request: Request, admission: Admission): boolean {
    const workspace = workspaces.open.find(workspaceOf(request));
    if (!workspace) return false;
    try {
      admission(workspace.writer.state, workspace.keys, request);
      return true;
    } catch {
      return false;
    }
  }

  async function admit(request: Request, admission: Admission): Promise<void> {
    bearerToken(request);
    const entry = await workspaces.enter(workspaceOf(request), (state, keys) => admission(state, keys, request));
    // The same refusal as for a wrong token, so that the names of workspaces cannot be probed.
    if (!entry) admission(workspaces.home.writer.state, workspaces.home.keys, request);
  }

  fastify.addHook<{ Params: Request['params']; Querystring: Request['query']; Body: undefined }>(
    'preParsing',
    (request, _reply, _payload, done) => {
      if (request.method === 'GET' || request.method === 'HEAD') return done();
      const { url, config } = request.routeOptions;
      if (url === undefined) return done(noSuchRoute());
      const { admission = member } = config as AdmissionConfig;
      if (admission === 'signed-body' || isKnown(request, admission)) return done();
      admit(request, admission).then(() => done(), done);
    },
  );
}
