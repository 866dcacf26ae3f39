import { until } from '../support/until.js';
import type { Stage } from './stage.js';

export async function erasures(stage: Stage) {
  const { server } = stage;
  const agent = await stage.agent('forgetful');
  const { id: run, lease } = await server.admin.requestRun({ agent, input: 'Hello', user: 'leaver', claim: true });
  await server.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
  await server.admin.eraseContent({ user: 'leaver', reason: 'The customer asked' });
  await server.admin.changeSettings({ agent, retainRunContentDays: 36_500 });
  await until(async () => (await server.events({ type: 'RetentionApplied' }))[0]!.entry);
  await server.admin.changeSettings({ agent, retainRunContentDays: null, legalHold: true });
  await until(async () => (await server.events({ type: 'RetentionApplied' }))[1]!.entry);
}
