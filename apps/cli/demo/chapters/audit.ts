import { AGENT } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';

const SECRET = 'sk-demo-0000';

export const audit: Chapter = {
  title: 'Erase a secret, and prove the rest',
  async play(stage) {
    stage.narrate('An auditor asks what became of each revision. Any read can also be asked as of a past moment.');
    await stage.revline('auditor-1', 'revisions', AGENT);

    const config = { instructions: `Log in with the key ${SECRET}.` };
    const { number: revision } = await stage.client('editor-1').forkRevision({ agent: AGENT, config });
    await stage.client('editor-1').abandonDraft({ agent: AGENT, revision });
    stage.narrate(
      `Somebody pasted a key into draft ${revision}. Abandoning the draft does not take it out of the log.`,
    );
    await stage.revline('admin', 'search', SECRET);
    const { items } = await stage.client('admin').searchContent({ text: SECRET });
    await stage.revline('admin', 'erase', ...items.map(({ position }) => String(position)), '--reason', 'A pasted key');

    stage.narrate('The text is gone, and the log can still be proved, with no server and no secret.');
    await stage.revline('auditor-1', 'export', '--out', 'audit');
    const key = (await stage.client('auditor-1').getVerifierKey()).trim();
    await stage.revline('auditor-1', 'verify', 'audit', '--key', key);
  },
};
