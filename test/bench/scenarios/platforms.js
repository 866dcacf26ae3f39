// Revline beside MLflow and Arize Phoenix. Each takes the same spans and prompts, over the same connections.
import { setTimeout as sleep } from 'node:timers/promises';
import { figure, median } from '../harness/figure.js';
import { agentName, configuration } from '../harness/history.js';
import { load } from '../harness/load.js';
import { inRounds, scaled, settings } from '../harness/settings.js';
import { exportedSpans, SPANS_IN_A_REQUEST } from '../harness/spans.js';
import { startPeers } from '../platforms/peers.js';
import { startOurs } from '../platforms/revline.js';

/** As many as connections, so that no two publish the same prompt at once. */
const PROMPTS = 16;
/** Some seconds of work for each. Revline's must outweigh the five seconds that its last trace waits, which count too. */
const EXPORTS = { Revline: 400, MLflow: 16, Phoenix: 4 };
const LONGEST_WAIT_MILLISECONDS = 300_000;

async function spansPerSecond(platform, count) {
  const requests = Array.from({ length: count }, () => platform.exportOf(exportedSpans()));
  const expected = (await platform.countSpans()) + count * SPANS_IN_A_REQUEST;
  const settle = async () => {
    const signal = AbortSignal.timeout(LONGEST_WAIT_MILLISECONDS);
    while ((await platform.countSpans()) < expected) await sleep(200, undefined, { signal });
    await platform.settle?.();
  };
  const { perSecond } = await load(platform.url, (send, index) => send(requests[index]), {
    connections: 4,
    count,
    settle,
  });
  return perSecond * SPANS_IN_A_REQUEST;
}

async function readsPerSecond(platform) {
  const reads = Array.from({ length: PROMPTS }, (_, index) => platform.readOf(agentName(index)));
  const read = (send, index) => send(reads[index % PROMPTS]);
  return (await load(platform.url, read, { connections: PROMPTS, milliseconds: scaled(1000) })).perSecond;
}

let changes = 0;

/** Until the last one is read back. */
async function publishedPerSecond(platform) {
  const free = Array.from({ length: PROMPTS }, (_, index) => agentName(index));
  let last;
  const publish = async (send) => {
    const [name, change] = [free.pop(), ++changes];
    await platform.publish(send, name, configuration(change));
    free.push(name);
    last = { name, change };
  };
  const readBack = async (send) => {
    if (!String(await send(platform.readOf(last.name))).includes(`Change ${last.change}.`))
      throw new Error('The prompt that was published is not live');
  };
  const settle = () => load(platform.url, readBack, { connections: 1, count: 1 }).then(platform.settle);
  return (await load(platform.url, publish, { connections: PROMPTS, milliseconds: scaled(1500), settle })).perSecond;
}

/** A row for each peer. The target holds against the fastest of those that `isRival` picks. */
async function* compared(ours, peers, { work, rate, atLeast, isRival = () => true }) {
  const sides = Object.fromEntries(peers.map((peer) => [peer.name, () => rate(peer)]));
  const { samples, ...theirs } = await inRounds({ samples: () => rate(ours), ...sides });
  const [fastest] = peers.filter(isRival).sort((one, other) => median(theirs[other.name]) - median(theirs[one.name]));
  if (peers.length === 0) yield figure({ work, unit: '/s', samples });
  for (const { name } of peers) {
    const reference = { name, samples: theirs[name] };
    yield figure({ work, unit: '/s', samples, reference, atLeast: name === fastest?.name ? atLeast : undefined });
  }
}

export async function* measure() {
  const [ours, { peers, stop }] = await Promise.all([startOurs(), startPeers()]);
  const warmUp = async (platform) => {
    const create = (send, index) => platform.createPrompt(send, agentName(index), configuration());
    await load(platform.url, create, { connections: 1, count: PROMPTS });
    await spansPerSecond(platform, 1);
    for (const rate of [publishedPerSecond, readsPerSecond, publishedPerSecond, readsPerSecond]) await rate(platform);
  };
  await Promise.all(peers.map(warmUp));
  await warmUp(ours);

  const isRival = ({ title }) => title === 'MLflow';
  yield* compared(ours, peers, { work: 'Reads of a live 2 KB prompt', rate: readsPerSecond, atLeast: 120, isRival });
  yield* compared(ours, peers, { work: 'Prompts published', rate: publishedPerSecond, atLeast: 50, isRival });
  const before = await ours.usage();
  yield* compared(ours, peers, {
    work: 'OTLP spans, 512 a request, until all can be queried',
    rate: (platform) => spansPerSecond(platform, scaled(EXPORTS[platform.title])),
    atLeast: 20,
  });
  const spans = settings.rounds * scaled(EXPORTS.Revline) * SPANS_IN_A_REQUEST;
  const cpu = (await ours.usage()).cpuMilliseconds - before.cpuMilliseconds;
  yield figure({ work: "The server's CPU time for a span", unit: 'µs', samples: [(1000 * cpu) / spans] });
  await Promise.all([ours.stop(), stop()]);
}
