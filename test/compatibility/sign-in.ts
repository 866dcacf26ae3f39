import { readFileSync, writeFileSync } from 'node:fs';
import { IdentityProvider, Visitor } from '../support/identity-provider.js';
import type { Stage } from './stage.js';

export async function signIn({ server, crm }: Stage) {
  const provider = new IdentityProvider();
  await provider.start();
  provider.accounts.ann = { name: 'Ann Lee', email: 'ann@example.com', groups: ['ops'] };
  const file = JSON.parse(readFileSync(crm.config, 'utf8'));
  writeFileSync(crm.config, JSON.stringify({ ...file, signIn: { ...provider.settings, roles: { ops: 'operator' } } }));
  await server.restart();
  provider.serve(server.url);

  const browser = new Visitor();
  await browser.signIn(server.url, 'ann');
  const { name: member } = await browser.clientOf(server.url).getMe();
  await browser.fetch(`${server.url}/auth/logout`, { method: 'POST' });
  await server.admin.removeMember({ member });
  await server.admin.readmitPerson({ member });
  provider.close();
}
