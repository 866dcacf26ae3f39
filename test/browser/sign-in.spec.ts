import { expect, test } from '@jest/globals';
import { useSignIn } from '../access/sign-in-scene.js';
import { describeInChromium } from './tab.js';

const { server, provider, signedIn } = useSignIn();

describeInChromium('single sign-on', server, (openTab) => {
  test('an admin signs in where they were, readmits a colleague, and signs out', async () => {
    provider.accounts.root = { name: 'Rae <b>Root</b>', email: 'rae@example.com', groups: ['3'] };
    const { me: bob, client } = await signedIn('sub-of-bob');
    await client.createAgent({ name: 'refunds', config: { instructions: 'Refund.' } });
    await server.admin.removeMember({ member: bob.name });

    const tab = await openTab('/members');
    await tab.press('Continue with single sign-on');
    await tab.press('root', 'link');
    await tab.see('Rae <b>Root</b> <rae@example.com>');
    expect(await tab.page.evaluate(() => document.cookie + JSON.stringify(localStorage))).not.toContain('rvs_');
    await tab.press(`Readmit ${bob.name}`);
    await tab.submit('Readmit');
    await tab.see('Readmitted');
    expect(await server.events({ type: 'PersonReadmitted' })).toMatchObject([{ entry: { signedIn: true } }]);

    await server.member('ops-1', 'operator');
    await tab.press('Bind ops-1');
    await tab.page.getByLabel('Subject').fill('sub-of-cy');
    await tab.page.getByLabel('When none of their groups has a role').selectOption('auditor');
    await tab.submit('Bind');
    provider.accounts['sub-of-cy'] = { name: 'Cy' };
    expect((await signedIn('sub-of-cy')).me).toMatchObject({ name: 'ops-1', role: 'auditor' });
    await tab.page.setViewportSize({ width: 390, height: 800 });
    expect(await tab.find('navigation', 'Main').evaluate((nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);
    await tab.page.setViewportSize({ width: 1280, height: 800 });

    await tab.open('/agents/refunds');
    await tab.see(`Activated by Bob Ray <bob@example.com> (${bob.name})`);
    await tab.press(/Rae/);
    await tab.find('menuitem', 'Sign out').click();
    await tab.see('Sign in to Revline');
    expect(await server.events({ type: 'SignedOut' })).toHaveLength(1);
  });
});
