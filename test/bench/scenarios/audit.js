import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import canonicalize from 'canonicalize';
import { linesOf } from '#libs/verify/lines';
import { figure, medianTime, timed } from '../harness/figure.js';
import { agentName, historyOf } from '../harness/history.js';
import { connection, request, TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scratchFolder } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const CLI = fileURLToPath(new URL('../../../dist/apps/cli/main.js', import.meta.url));
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

async function serverWith(events) {
  const server = await startRevline({ data: await historyOf(events) });
  const size = Number((await server.client.getCheckpoint()).split('\n')[1]);
  /** Spread over the later half of the log, and different for each request, so that no cache holds it. */
  const somewhere = () => Math.floor((size / 2) * (1 + Math.random()));
  async function latency(pathOf, count = 500) {
    const { send, close } = connection(server.url);
    return medianTime(count, (index) => send(request('GET', pathOf(index)))).finally(close);
  }
  return { ...server, size, somewhere, latency };
}

async function* reads(large, small) {
  const { size, somewhere, latency } = large;
  const active = (index) => `/agents/${agentName(index)}/active`;
  const page = (server) => () =>
    server.latency((index) => `/events?agent=${agentName(index)}&type=RunFinished&order=desc&limit=100`, 100);
  const times = await inRounds({
    present: () => latency(active),
    past: () => latency((index) => `${active(index)}?asOf=${somewhere()}`),
    inclusion: () => latency(() => `/proofs/inclusion?position=${somewhere()}&size=${size}`),
    consistency: () => latency(() => `/proofs/consistency?from=${somewhere()}&to=${size}`),
    largePage: page(large),
    smallPage: page(small),
  });
  const events = ({ size }) => `${size.toLocaleString('en')} events`;
  yield figure({
    work: `The active revision as of a random position, in ${events(large)}`,
    unit: 'ms',
    samples: times.past,
    reference: { name: 'at present', samples: times.present },
    atMost: 2,
  });
  yield figure({ work: 'An inclusion proof', unit: 'ms', samples: times.inclusion, atMost: 5 });
  yield figure({ work: 'A consistency proof', unit: 'ms', samples: times.consistency, atMost: 5 });
  yield figure({
    work: 'A page of 100 events, by agent and type',
    unit: 'ms',
    samples: times.largePage,
    reference: { name: `in ${events(small)}`, samples: times.smallPage },
    atMost: 1.5,
  });
}

async function* entriesOf(file) {
  for await (const lines of linesOf(createReadStream(file)))
    yield lines.map((line) => line && `${JSON.stringify(JSON.parse(line).entry)}\n`).join('');
}

async function* offline({ url, size }) {
  const out = scratchFolder();
  const env = { ...process.env, REVLINE_URL: url, REVLINE_TOKEN: TOKEN, REVLINE_WORKSPACE: 'default' };
  const revline = (...args) => promisify(execFile)(process.execPath, ['--import', PRINT_PEAK, CLI, ...args], { env });
  const rate = async (work) => size / ((await timed(work)) / 1000);
  yield figure({ work: 'Events exported', unit: '/s', samples: [await rate(() => revline('export', '--out', out))] });

  const entries = join(scratchFolder(), 'entries.jsonl');
  await writeFile(entries, entriesOf(join(out, 'events.jsonl')));
  const key = readFileSync(join(out, 'verifier-key'), 'utf8');
  const peaks = [];
  const rates = await inRounds({
    verify: () => rate(async () => peaks.push(Number((await revline('verify', out, '--key', key)).stderr) / 1024)),
    bare: () =>
      rate(async () => {
        for await (const lines of linesOf(createReadStream(entries)))
          for (const line of lines) if (line) hash('sha256', canonicalize(JSON.parse(line)));
      }),
  });
  yield figure({
    work: 'Events verified, with their content',
    unit: '/s',
    samples: rates.verify,
    reference: { name: 'parsing, canonicalising and hashing the entries', samples: rates.bare },
    atLeast: 0.25,
  });
  yield figure({ work: "Verify's peak memory", unit: 'MB', samples: peaks, atMost: 300 });
}

export async function* measure() {
  const [small, large] = [await serverWith(scaled(100_000)), await serverWith(scaled(1_000_000))];
  yield* reads(large, small);
  await small.stop();
  yield* offline(large);
  await large.stop();
}
