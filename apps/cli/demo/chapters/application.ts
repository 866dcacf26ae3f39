import { serveCustomer } from '../stage/application.js';
import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';

export const application: Chapter = {
  title: "An application's agent goes under Revline",
  async play(stage) {
    stage.narrate("A shop's application answers refund requests. Its instructions and criteria are a Markdown file.");
    await stage.writeFile(AGENT_FILE, refundsFile(30));
    await stage.revline('ops-1', 'push', AGENT_FILE, '--live');
    await stage.revline('ops-1', 'pull', AGENT);

    stage.narrate(
      'The application reads the active revision and reports its runs, as the SDKs do. Each run is judged.',
    );
    for (const [index, daysOld] of [12, 45, 400].entries())
      await serveCustomer(stage, { order: 1001 + index, daysOld });
    await stage.revline('ops-1', 'runs', AGENT);
  },
};
