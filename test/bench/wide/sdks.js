// A program on each SDK, from launch to exit, against an empty program plus the fewest requests that do the same work.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { medianTime, timed } from '../harness/figure.js';
import { configuration } from '../harness/history.js';
import { scratchFolder } from '../harness/scratch.js';
import { scaled } from '../harness/settings.js';
import { examples, PAID, report, times, transcript } from './inputs.js';
import { many, wordyConfig } from './layers.js';
import { worstOf } from './worst.js';

const run = promisify(execFile);
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const LANGUAGES = {
  TypeScript: { program: process.execPath, empty: ['-e', ''], application: path('application.js') },
  Python: { program: 'python3', empty: ['-c', ''], application: path('application.py') },
};

/** Each of the `runs` records the `steps` one by one. With a `source` they are claimed, and otherwise reported. */
export const JOBS = {
  'one run': { runs: 1, steps: transcript(3, 200) },
  'a run of each of many agents': { agents: scaled(100), runs: scaled(100), steps: transcript(3, 200) },
  'runs on long instructions': { config: wordyConfig(0), runs: scaled(500), steps: [] },
  'transcripts of 1,000 steps': { runs: scaled(10), steps: transcript(1000, 1500) },
  'steps of 400 KB': { runs: scaled(10), steps: transcript(3, 400_000) },
  'a long conversation with scores': { runs: scaled(500), steps: transcript(6, 200), scores: true },
  'claimed runs': { source: 'api', runs: scaled(200), steps: transcript(6, 200) },
  'claimed runs of 1,000 steps': { source: 'api', runs: scaled(2), steps: transcript(1000, 200) },
  'a trial': { source: 'test', runs: 2 * scaled(50), steps: transcript(6, 200) },
};

/** Makes the job's agents, and the runs that wait for it. */
async function prepare(client, { agents = 1, config = configuration(), source, runs }) {
  const names = times(agents, () => `own-${crypto.randomUUID()}`);
  await many(agents, (index) => client.createAgent({ name: names[index], config: { ...config, criteria: [PAID] } }));
  const [agent] = names;
  if (source === 'api') await many(runs, () => client.requestRun({ agent }));
  if (source === 'test') {
    await client.forkRevision({ agent, config: { ...configuration(1), criteria: [PAID] } });
    await client.startTrial({ agent, revision: 2, examples: examples(runs / 2) });
  }
  return names;
}

async function reportByHand(client, agents, { runs, steps, scores }) {
  for (const agent of agents) await client.getRelease({ agent });
  const reports = times(runs, (index) => report(agents[index % agents.length], 1, index, { steps, conversation: 'c' }));
  const atOnce = Math.ceil(2 ** 19 / JSON.stringify(reports[0]).length);
  for (let first = 0; first < runs; first += atOnce)
    await client.reportRuns({ runs: reports.slice(first, first + atOnce) });
  if (scores) await many(runs, (index) => client.scoreRun({ run: reports[index].id, name: 'helpful', value: true }));
}

async function workByHand(client, agents, { runs, steps }) {
  let left = runs;
  async function work() {
    while (left-- > 0) {
      const { id: run, lease, input } = await client.claimRun({ agents, waitSeconds: 20 });
      await client.recordSteps({ run, lease, steps });
      await client.finishRun({ run, lease, outcome: 'completed', output: `Paid ${input}` });
    }
  }
  await Promise.all(times(4, work));
}

export async function timeJobs({ url, token, client }, jobs = JOBS) {
  const connection = { REVLINE_URL: url, REVLINE_TOKEN: token, REVLINE_WORKSPACE: 'default' };
  const starts = {};
  for (const [language, { program, empty }] of Object.entries(LANGUAGES))
    starts[language] = await medianTime(3, () => run(program, empty));
  const all = [];
  for (const [name, job] of Object.entries(jobs)) {
    let requests;
    async function byHand() {
      const agents = await prepare(client, job);
      return timed(() => (job.source ? workByHand : reportByHand)(client, agents, job));
    }
    for (const [language, { program, application }] of Object.entries(LANGUAGES)) {
      const folder = scratchFolder();
      const file = join(folder, 'job.json');
      writeFileSync(file, JSON.stringify({ ...job, config: undefined, agents: await prepare(client, job) }));
      const env = {
        ...process.env,
        ...connection,
        REVLINE_STATE_DIR: folder,
        PYTHONPATH: path('../../../sdks/python/src'),
      };
      const milliseconds = await timed(() => run(program, [application, file], { env }));
      all.push({
        work: `${language} SDK: ${name}`,
        milliseconds,
        needs: async () => starts[language] + (requests ??= await byHand()),
      });
    }
  }
  return all;
}

export const measure = (sides) => worstOf('SDK program', sides, timeJobs);
