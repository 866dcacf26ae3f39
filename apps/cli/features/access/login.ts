import { spawn } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { on, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Command } from 'commander';
import { createClient, ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import { actorName } from '#libs/wording/people';
import { integerFrom } from '../../base/arguments.js';
import { clientCommand } from '../../base/client-command.js';
import { connectionFailure, type ConnectionOptions, findServer } from '../../base/connection.js';
import { Failure, isProblem } from '../../base/errors.js';
import { forgetLogin, keepLogin, readLogin, type Server } from '../../base/logins.js';
import { print, printJson, warn } from '../../base/output/terminal.js';

const WAIT_MINUTES = 10;
const ANSWER_MILLISECONDS = 30_000;
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

type Options = ConnectionOptions & { json?: boolean; browser: boolean; port?: number };

export function addLogin(program: Command): void {
  clientCommand(program, 'login', 'Sign in through the browser, by single sign-on')
    .option('--no-browser', 'only print the address to open')
    .option('--port <port>', 'the port on 127.0.0.1 to which the browser returns (default: any)', integerFrom(1024))
    .action((_: unknown, command: Command) => login(command.optsWithGlobals<Options>()));
}

export function addLogout(program: Command): void {
  clientCommand(program, 'logout', 'End the session that `revline login` began').action(
    (_: unknown, command: Command) => logout(command.optsWithGlobals<Options>()),
  );
}

async function ask({ url, workspace }: Server, path: string, request: RequestInit = {}): Promise<Response> {
  const address = `${url}/auth/${path}?${new URLSearchParams({ workspace }).toString()}`;
  const signal = AbortSignal.timeout(ANSWER_MILLISECONDS);
  const response = await fetch(address, { ...request, redirect: 'manual', signal }).catch((error: unknown) => {
    throw connectionFailure(error, url) ?? error;
  });
  if (response.ok) return response;
  if (response.headers.get('content-type')?.startsWith('application/problem+json'))
    throw new ProblemError((await response.json()) as Problem);
  throw new Failure(`${url} answered ${response.status}, and not as Revline does. Check the address.`);
}

async function endSession(server: Server, token: string): Promise<void> {
  await ask(server, 'logout', { method: 'POST', headers: { authorization: `Bearer ${token}` } });
}

function openBrowser({ href, protocol }: URL): void {
  if (!/^https?:$/.test(protocol)) return;
  const [opener = 'xdg-open', ...rest] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (OPENERS[process.platform] ?? []);
  // The address is printed too, so a machine with no browser loses nothing.
  spawn(opener, [...rest, href], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}

/** The browser comes back to loopback with a code, as in RFC 8252. Only the verifier turns that into a session. */
async function sessionFromBrowser(server: Server, { browser, port = 0 }: Options): Promise<string> {
  const { loginUrl } = (await (await ask(server, 'config')).json()) as { loginUrl: string };
  const verifier = randomBytes(32).toString('base64url');
  const listener = createServer().listen(port, '127.0.0.1');
  const signal = AbortSignal.timeout(WAIT_MINUTES * 60_000);
  try {
    await once(listener, 'listening');
    const address = new URL(loginUrl);
    address.searchParams.set('workspace', server.workspace);
    address.searchParams.set('port', String((listener.address() as AddressInfo).port));
    address.searchParams.set('challenge', hash('sha256', verifier, 'base64url'));
    warn(`Sign in at this address, in a browser on this machine:\n${address.href}`);
    if (browser) openBrowser(address);

    const visits = on(listener, 'request', { signal }) as AsyncIterable<[IncomingMessage, ServerResponse]>;
    for await (const [{ url = '' }, response] of visits) {
      const code = URL.parse(url, 'http://127.0.0.1')?.searchParams.get('code');
      const token = code && (await redeem(server, code, verifier));
      response.writeHead(token ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
      response.end(token ? 'You are signed in to Revline, and can close this tab.' : 'That is of another sign-in.');
      if (!token) continue;
      await once(response, 'close');
      return token;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    listener.close().closeAllConnections();
  }
  throw new Failure(`Nobody signed in within ${WAIT_MINUTES} minutes.`);
}

async function redeem(server: Server, code: string, verifier: string): Promise<string | undefined> {
  try {
    const answer = await ask(server, 'token', { method: 'POST', body: JSON.stringify({ code, verifier }) });
    return ((await answer.json()) as { token: string }).token;
  } catch (error) {
    if (isProblem(error, 'unauthenticated')) return undefined;
    throw error;
  }
}

async function login(options: Options): Promise<void> {
  const server = findServer(options, process.env);
  const token = await sessionFromBrowser(server, options);
  const earlier = await readLogin(server, process.env);
  await keepLogin(server, token, process.env);
  if (earlier) await endSession(server, earlier);
  const me = await createClient({ ...server, token }).getMe();
  if (options.json) printJson({ ...me, ...server });
  else print(`Signed in to ${server.url} as ${actorName(me.name, me.person)}, ${me.role} in ${server.workspace}.`);
  if (process.env.REVLINE_TOKEN) warn('REVLINE_TOKEN is set, and commands will use that until you unset it.');
}

/** The session is forgotten only once the server has ended it, so that a failure can be tried again. */
async function logout(options: Options): Promise<void> {
  const server = findServer(options, process.env);
  const token = await readLogin(server, process.env);
  if (token) await endSession(server, token);
  await forgetLogin(server, process.env);
  if (options.json) printJson({ signedOut: Boolean(token), ...server });
  else print(`${token ? 'Signed out of' : 'You were not signed in to'} ${server.workspace} at ${server.url}.`);
}
