import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { figure, medianTime, timed } from '../harness/figure.js';
import { TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scratchFolder } from '../harness/scratch.js';
import { inRounds } from '../harness/settings.js';

const run = promisify(execFile);
const CLI = fileURLToPath(new URL('../../../dist/apps/cli/main.js', import.meta.url));
const MAKE_REPO = fileURLToPath(new URL('../../../../shared/data/agent-history/make-repo', import.meta.url));

async function withServer(work) {
  const { url, stop } = await startRevline();
  const env = { ...process.env, REVLINE_URL: url, REVLINE_TOKEN: TOKEN, REVLINE_WORKSPACE: 'default' };
  return work((...args) => run(process.execPath, [CLI, ...args], { env })).finally(stop);
}

export async function* measure() {
  const starts = await withServer((revline) => inRounds({ agents: () => medianTime(5, () => revline('agents')) }));
  yield figure({ work: '`revline agents`, from launch to exit', unit: 'ms', samples: starts.agents, atMost: 300 });

  if (!existsSync(MAKE_REPO)) return console.error('Skipped, because ../shared/data is absent: import');
  const repo = join(scratchFolder(), 'agents');
  await run(MAKE_REPO, [repo]);
  const { seconds } = await inRounds({
    seconds: () => withServer(async (revline) => (await timed(() => revline('import', repo))) / 1000),
  });
  yield figure({ work: '`revline import` of 277 versions of 60 agents', unit: 's', samples: seconds, atMost: 5 });
}
