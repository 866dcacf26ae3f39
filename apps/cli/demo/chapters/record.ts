import { AGENT } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';

export const record: Chapter = {
  title: 'All of it is on record',
  async play(stage) {
    stage.narrate('An auditor asks which revision each run executed, and who changed what.');
    await stage.revline('auditor-1', 'runs', AGENT);
    await stage.revline('auditor-1', 'log', AGENT);

    const { items } = await stage.client('auditor-1').listEvents({ agent: AGENT, type: 'RevisionRolledBack' });
    const justBefore = String((items[0]?.entry.position ?? 1) - 1);
    stage.narrate('Any read can be asked as of a position in that log, such as the one just before the rollback.');
    await stage.revline('auditor-1', 'revisions', AGENT, '--as-of', justBefore);
  },
};
