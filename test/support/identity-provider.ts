import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { jest } from '@jest/globals';
import Provider from 'oidc-provider';
import { createClient } from '#libs/api/client';

const SECRET = 'a client secret, with %, & and +';
const key = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' });

/** A real OpenID provider on loopback. Its login page is a link for each account. */
export class IdentityProvider {
  accounts: Record<string, object> = {};
  issuer = '';
  isDown = false;
  private answer?: ReturnType<Provider['callback']>;
  private provider!: Provider;
  private readonly server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, this.issuer);
    if (this.isDown || !this.answer) return void response.writeHead(502).end();
    if (!pathname.startsWith('/interaction/')) return void this.answer(request, response);
    const accountId = searchParams.get('as');
    if (accountId) return void this.finish(request, response, accountId);
    const links = Object.keys(this.accounts).map((id) => `<a href="?as=${id}">${id}</a>`);
    response.writeHead(200, { 'content-type': 'text/html' }).end(links.join(' '));
  });

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.issuer = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    process.env.TEST_SIGN_IN_SECRET = SECRET;
  }

  /** For the operator's file, beside `roles`. */
  get settings() {
    return { issuer: this.issuer, clientId: 'revline', clientSecretEnv: 'TEST_SIGN_IN_SECRET' };
  }

  /** Registers Revline at this address. Claims come from userinfo alone, unless they are to be `inIdToken`. */
  serve(base: string, { inIdToken = false } = {}) {
    const client = { client_id: 'revline', client_secret: SECRET, id_token_signed_response_alg: 'ES256' };
    // It warns each time that it keeps its state in memory.
    const warnings = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
    this.provider = new Provider(this.issuer, {
      clients: [{ ...client, redirect_uris: [`${base}/auth/callback`] }],
      jwks: { keys: [key] },
      pkce: { required: () => true },
      cookies: { keys: ['for tests'] },
      claims: { profile: ['name'], email: ['email'], groups: ['groups', 'realm'] },
      conformIdTokenClaims: !inIdToken,
      features: { devInteractions: { enabled: false }, userinfo: { enabled: !inIdToken } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.accounts[sub] }) }),
    });
    warnings.mockRestore();
    this.answer = this.provider.callback();
  }

  close() {
    this.server.close().closeAllConnections();
  }

  private async finish(request, response, accountId: string) {
    if (!this.accounts[accountId])
      return this.provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new this.provider.Grant({ accountId, clientId: 'revline' });
    grant.addOIDCScope('openid profile email groups');
    const consent = { grantId: await grant.save() };
    await this.provider.interactionFinished(request, response, { login: { accountId }, consent });
  }
}

/** As much of a browser as a sign-in needs: it keeps cookies, and follows redirects on loopback. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  /** `route` stands for a proxy, and says where an address is really served. */
  constructor(private readonly route = (address: string) => address) {}

  async fetch(address: string, { headers, ...request }: RequestInit = {}) {
    const target = new URL(this.route(address));
    if (target.hostname !== '127.0.0.1') throw new Error(`${address} is not on loopback`);
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(target, { ...request, headers: { cookie, ...headers }, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  /** Goes from a login's address through the provider, and gives the callback's address without visiting it. */
  async toCallback(login: string, account: string) {
    let address = login;
    while (!new URL(address).pathname.endsWith('/auth/callback')) {
      const response = await this.fetch(address.includes('/interaction/') ? `${address}?as=${account}` : address);
      if (!response.headers.has('location')) throw new Error(`${address}: ${response.status} ${await response.text()}`);
      address = new URL(response.headers.get('location')!, address).href;
    }
    return address;
  }

  /** Gives the callback's answer. */
  async signIn(base: string, account: string, query: Record<string, string> = {}) {
    return this.fetch(await this.toCallback(`${base}/auth/login?${new URLSearchParams(query)}`, account));
  }

  /** The typed client, with this browser's session. */
  clientOf(url: string) {
    const [token, workspace] = this.cookies.get('revline_session')!.split('.');
    return createClient({ url, token, workspace });
  }
}
