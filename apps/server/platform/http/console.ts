import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import staticFiles from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { Refusal } from '#libs/domain/kernel/refusal';
import { PACKAGE_ROOT } from '#libs/package/manifest';
import { sendProblem } from './problems.js';
import { sessionIn } from './session-cookie.js';

const BUILT = join(PACKAGE_ROOT, 'dist', 'console');

/** The page's router tells the views under each apart. Any other address stays a 404, as API clients expect. */
const SECTIONS = ['agents', 'new', 'runs', 'approvals', 'members', 'notices', 'witnesses'];

/** Where a return address leads in the console, with or without the path of `base`. Any other leads to its first page. */
export function consoleAddress(wanted: string, base: string): string {
  const home = new URL(`${base}/`);
  const url = URL.parse(wanted, home.href);
  if (url?.origin !== home.origin) return '/';
  const path = url.pathname.slice(url.pathname.startsWith(home.pathname) ? home.pathname.length : 1);
  return path === '' || SECTIONS.includes(path.split('/')[0]!) ? `/${path}${url.search}${url.hash}` : '/';
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The nonce is for the style sheet that the editor writes. No script has it, and no string can become markup. */
function policyWith(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "connect-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}

async function sendPage(reply: FastifyReply, prefix: string, loginUrl: string | undefined): Promise<void> {
  const page = await readFile(join(BUILT, 'index.html'), 'utf8').catch(() => undefined);
  if (page === undefined)
    return sendProblem(reply, new Refusal('not-found', 'The console is not built. Run `npm run build:console`.'));
  const nonce = randomBytes(16).toString('base64');
  // No script can read the cookie, so the page says whether there is one.
  const signIn = loginUrl ? JSON.stringify({ loginUrl, workspace: sessionIn(reply.request)?.workspace }) : '';
  await reply
    .headers({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policyWith(nonce),
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    })
    .send(
      page
        .replace('STYLE_NONCE', nonce)
        .replace('PATH_PREFIX', prefix)
        .replaceAll('"./assets/', `"${prefix}/assets/`)
        .replace('SINGLE_SIGN_ON', () => escapeHtml(signIn)),
    );
}

/** `prefix` is the path under which a proxy serves Revline, or empty. `loginUrl` is for single sign-on. */
export async function serveConsole(fastify: FastifyInstance, prefix: string, loginUrl?: string): Promise<void> {
  for (const path of ['/', ...SECTIONS.flatMap((name) => [`/${name}`, `/${name}/*`])])
    fastify.get(path, (_request, reply) => sendPage(reply, prefix, loginUrl));
  // Each file's name holds a hash of its content, so it never changes.
  await fastify.register(staticFiles, {
    root: join(BUILT, 'assets'),
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    index: false,
    decorateReply: false,
    suppressWarning: true,
  });
}
