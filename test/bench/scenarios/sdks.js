import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { figure } from '../harness/figure.js';
import { TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scratchFolder } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const sdk = (path) => new URL(`../../../sdks/${path}`, import.meta.url);

const CONFIG = {
  instructions: `Help {{name}}. ${'Be brief. '.repeat(400)}`,
  model: 'gpt-4o',
  variables: { name: null },
};
const STEPS = ['user', 'assistant', 'tool', 'assistant'].map((role) => ({ role, content: 'Some words. '.repeat(40) }));

// Each prints the mean time of a run whose handler does nothing, and how many runs were sent. Between runs the process
// is free to send, as an application is, and that time is counted too.
const TYPESCRIPT = `
  import { setImmediate } from 'node:timers/promises';
  import { Revline } from '${sdk('typescript/dist/esm/index.js')}';
  const [count, steps] = process.argv.slice(1).map((each) => JSON.parse(each));
  const revline = new Revline();
  const options = { input: 'Where is my order?', variables: { name: 'Ann' }, conversation: 'c-1', user: 'ann' };
  const once = () => revline.run('bench', options, (run) => {
    run.record(steps, { inputTokens: 900, outputTokens: 80 });
    return 'It has shipped.';
  });
  await once();
  const start = performance.now();
  for (let index = 0; index < count; index++) await once().then(setImmediate);
  const each = (performance.now() - start) / count;
  await revline.close(120_000);
  console.log(each, revline.stats.sent);`;

const PYTHON = `
import json, sys, time
from revline_sdk import Revline
count, steps = map(json.loads, sys.argv[1:])
revline = Revline()
def once():
    with revline.run("bench", input="Where is my order?", variables={"name": "Ann"}, conversation="c-1", user="ann") as run:
        run.record(steps, {"inputTokens": 900, "outputTokens": 80})
        run.output = "It has shipped."
once()
start = time.perf_counter()
for _ in range(count):
    once()
each = (time.perf_counter() - start) * 1000 / count
revline.close(120)
print(each, revline.stats.sent)`;

export async function* measure() {
  const { url, client, stop } = await startRevline();
  await client.createAgent({ name: 'bench', config: CONFIG });
  const count = scaled(10_000);
  const addedTime = async (program, ...script) => {
    const env = {
      ...process.env,
      ...{ REVLINE_URL: url, REVLINE_TOKEN: TOKEN, REVLINE_WORKSPACE: 'default', REVLINE_STATE_DIR: scratchFolder() },
      PYTHONPATH: fileURLToPath(sdk('python/src')),
    };
    const { stdout } = await promisify(execFile)(program, [...script, String(count), JSON.stringify(STEPS)], { env });
    const [milliseconds, sent] = stdout.split(' ').map(Number);
    if (sent !== count + 1) throw new Error(`${program} sent ${sent} runs of ${count + 1}`);
    return milliseconds;
  };
  const { typescript, python } = await inRounds({
    typescript: () => addedTime(process.execPath, '--input-type=module', '-e', TYPESCRIPT),
    python: () => addedTime('python3', '-c', PYTHON),
  }).finally(stop);
  const work = (language) => `What the ${language} SDK adds to a run with 2 KB of transcript`;
  yield figure({ work: work('TypeScript'), unit: 'ms', samples: typescript, atMost: 0.2 });
  yield figure({ work: work('Python'), unit: 'ms', samples: python, atMost: 0.5 });
}
