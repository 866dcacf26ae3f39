import type { Stage } from './stage.js';

export async function subscriptions(stage: Stage) {
  const { admin } = stage.server;
  stage.deskStatus = 204;
  const { id } = await admin.createSubscription({ notices: ['revision.rolled-back'], endpoint: 'desk' });
  await admin.testSubscription({ id });
  await stage.logged('AlertSent', 2);
  await admin.removeSubscription({ id });
}
