import { hash, randomBytes } from 'node:crypto';
import { Controller, Get, Inject, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import { faultsOf } from '#libs/configuration/faults';
import { Name } from '#libs/configuration/names';
import { SESSION_SECONDS } from '#libs/domain/access/sign-in';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { LOGGER, OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { AdmittedBy } from '../../platform/http/admission.js';
import { consoleAddress } from '../../platform/http/console.js';
import { parseBody } from '../../platform/http/json-body.js';
import { asRefusal } from '../../platform/http/problems.js';
import { baseUrlOf, bearerToken, type Request } from '../../platform/http/request.js';
import { cookieFor, cookieIn, SESSION_COOKIE, sessionIn } from '../../platform/http/session-cookie.js';
import { type Checks, IdentityProvider } from './identity-provider.js';
import { sendRefusalPage } from './refusal-page.js';
import { Sessions } from './sessions.js';
import { TICKET_SECONDS, Tickets } from './tickets.js';

const InWorkspace = z.object({ workspace: Name.default(DEFAULT_WORKSPACE) });
const Login = InWorkspace.extend({
  /** A longer one would not fit in a cookie. */
  returnTo: z.string().max(1500).catch('/'),
  /** Where `revline login` listens on loopback, and the hash of a secret that only it knows. */
  port: z.coerce.number().int().min(1024).max(65535).optional(),
  challenge: z.base64url().length(43).optional(),
}).refine(({ port, challenge }) => !port === !challenge, { path: ['challenge'], error: 'It goes with a port' });
const Exchange = z.object({ code: z.string(), verifier: z.string() });

type Pending = z.infer<typeof Login> & Checks;

const random = (): string => randomBytes(32).toString('base64url');
/** One for each sign-in, so that two tabs do not undo each other's. */
const pendingCookie = (state: string): string => `revline_login_${state.slice(0, 12)}`;

function read<Shape extends z.ZodType>(shape: Shape, input: unknown): z.infer<Shape> {
  const { data, error } = shape.safeParse(input);
  if (error) throw refusalOf('invalid', faultsOf(error));
  return data;
}

/** OpenID Connect's code flow, for the console and for `revline login`. */
@Controller('auth')
export class SignInController {
  constructor(
    @Inject(IdentityProvider) private readonly provider: IdentityProvider,
    @Inject(Sessions) private readonly sessions: Sessions,
    @Inject(Tickets) private readonly tickets: Tickets,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  /** A sign-in must begin at the public address, since it ends there. */
  @Get('config')
  config(@Req() request: Request): object {
    this.provider.rolesOf(read(InWorkspace, request.query).workspace);
    return { loginUrl: `${this.baseOf(request)}/auth/login` };
  }

  @Get('login')
  login(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    return this.redirect(request, reply, async (base) => {
      const pending: Pending = { ...read(Login, request.query), state: random(), nonce: random(), verifier: random() };
      this.provider.rolesOf(pending.workspace);
      const callback = `${base}/auth/callback`;
      const address = await this.provider.authorizationUrl(callback, pending);
      const ticket = this.tickets.issue(`state ${pending.state}`, pending);
      reply.header('set-cookie', cookieFor(callback, pendingCookie(pending.state), ticket, TICKET_SECONDS));
      return address;
    });
  }

  @Get('callback')
  callback(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    return this.redirect(request, reply, async (base) => {
      const callback = `${base}/auth/callback`;
      const answer = new URL(callback + new URL(request.url, base).search);
      const state = answer.searchParams.get('state') ?? '';
      const pending = this.tickets.redeem<Pending>(`state ${state}`, cookieIn(request, pendingCookie(state)));
      if (!pending) {
        throw new Refusal(
          'unparseable',
          'This sign-in is over, took too long, or began in another browser or at another address. Start again.',
        );
      }
      reply.header('set-cookie', cookieFor(callback, pendingCookie(state), '', 0));
      const { workspace, returnTo, port, challenge } = pending;
      const token = await this.sessions.begin(workspace, await this.provider.claimsFrom(answer, pending));
      if (port) {
        const code = this.tickets.issue(`challenge ${challenge}`, { token });
        return `http://127.0.0.1:${port}/?${new URLSearchParams({ code }).toString()}`;
      }
      // The browser is about to forget this one, and could then no longer end it.
      const earlier = sessionIn(request);
      if (earlier) await this.sessions.end(earlier.workspace, earlier.token);
      reply.header('set-cookie', cookieFor(base, SESSION_COOKIE, `${token}.${workspace}`, SESSION_SECONDS));
      return base + consoleAddress(returnTo, base);
    });
  }

  /** The code has been through the browser and its history, and is of no use without the verifier. */
  @Post('token')
  @AdmittedBy('signed-body')
  token(@Req() request: Request, @Res() reply: FastifyReply): void {
    const { code, verifier } = read(Exchange, request.body?.length ? parseBody(request.body) : {});
    const answer = this.tickets.redeem<object>(`challenge ${hash('sha256', verifier, 'base64url')}`, code);
    if (!answer) throw new Refusal('unauthenticated', 'That code has expired, or is of another sign-in. Start again.');
    reply.code(200).header('cache-control', 'no-store').send(answer);
  }

  @Post('logout')
  @AdmittedBy('signed-body')
  async logout(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    const held = sessionIn(request);
    if (held) await this.sessions.end(held.workspace, held.token);
    else if (request.headers.authorization?.startsWith('Bearer'))
      await this.sessions.end(read(InWorkspace, request.query).workspace, bearerToken(request));
    if (held) reply.header('set-cookie', cookieFor(this.baseOf(request), SESSION_COOKIE, '', 0));
    reply.code(204).send();
  }

  private baseOf(request: Request): string {
    return baseUrlOf(request, this.operatorFile.serve.publicUrl);
  }

  private async redirect(request: Request, reply: FastifyReply, to: (base: string) => Promise<string>): Promise<void> {
    const base = this.baseOf(request);
    reply.headers({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
    try {
      reply.redirect(await to(base), 302);
    } catch (error) {
      sendRefusalPage(reply, asRefusal(error, this.logger), base);
    }
  }
}
