import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { IdentityProvider, Visitor } from '../support/identity-provider.js';
import { scratchFolder } from '../support/scratch.js';
import { TestServer } from '../support/server.js';

/** A server whose people sign in at a real provider, anew for each test. The provider is down while it starts. */
export function useSignIn() {
  const options = { config: '' };
  const server = new TestServer(options);
  const provider = new IdentityProvider();
  let folder: string;

  /** Written as YAML, where the order of numeric keys shows. */
  function configure(more = '') {
    const { issuer, clientId, clientSecretEnv } = provider.settings;
    const lines = [`issuer: ${issuer}`, `clientId: ${clientId}`, `clientSecretEnv: ${clientSecretEnv}`];
    lines.push('roles: {ops: operator, 20: auditor, 007: editor, 3: admin}', 'workspaces: {finance: {ops: auditor}}');
    writeFileSync(options.config, `signIn:\n  ${lines.join('\n  ')}\n${more}`);
  }

  beforeEach(async () => {
    folder = scratchFolder();
    options.config = join(folder, 'revline.yaml');
    await provider.start();
    provider.isDown = true;
    configure();
    await server.create();
    provider.isDown = false;
    provider.serve(server.url);
    provider.accounts = {
      'sub-of-ann': { name: 'Ann Lee', email: 'ann@example.com', groups: ['3', 'ops'] },
      'sub-of-bob': { name: 'Bob Ray', email: 'bob@example.com', groups: 'ops' },
    };
  });
  afterEach(async () => {
    await server.destroy();
    provider.close();
    rmSync(folder, { recursive: true });
  });

  async function signedIn(account: string, query?: Record<string, string>) {
    const browser = new Visitor();
    const answer = await browser.signIn(server.url, account, query);
    if (answer.status !== 302) throw new Error(await answer.text());
    const client = browser.clientOf(server.url);
    return { browser, answer, client, me: await client.getMe() };
  }

  return { server, provider, options, configure, signedIn };
}
