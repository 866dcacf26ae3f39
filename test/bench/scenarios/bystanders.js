import { once } from 'node:events';
import { connect } from 'node:net';
import { figure } from '../harness/figure.js';
import { configuration } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const command = request('POST', '/agents/payer/runs', { input: { text: 'x'.repeat(480) } });
const claim = (wanted) => request('POST', '/runs/claim', { waitSeconds: 300, ...wanted });

const CROWDS = [
  ['500 idle followers of another agent', 500, () => request('GET', '/events/stream?agent=other')],
  ['500 followers of the head, as open consoles are', 500, () => request('GET', '/head/stream')],
  ['1,000 claims that wait for another agent', 1000, () => claim({ agents: ['other'] })],
  ['1,000 claims that each wait for an agent of their own', 1000, (index) => claim({ agents: [`other-${index}`] })],
  [
    '1,000 claims that wait for tests',
    1000,
    (index) => claim({ agents: ['payer', `other-${index}`], sources: ['test'] }),
  ],
];

/** Connections that have each sent one request. Gives a way to end them, which fails if one was not left waiting. */
async function gather({ url, client }, count, requestOf) {
  const sockets = [];
  let isTurnedAway = false;
  for (let index = 0; index < count; index++) {
    const socket = connect({ host: '127.0.0.1', port: new URL(url).port });
    await once(socket, 'connect');
    socket.once('data', (head) => (isTurnedAway ||= !head.includes('text/event-stream')));
    socket.once('end', () => (isTurnedAway = true));
    socket.write(requestOf(index));
    sockets.push(socket);
  }
  await client.listEvents({ limit: 1 });
  return () => {
    for (const socket of sockets) socket.destroy();
    if (isTurnedAway) throw new Error('A bystander was answered, and so did not stand by');
  };
}

/** The server's CPU time for one command. They come one at a time, since a shared commit would hide the cost. */
async function cost(revline) {
  const settle = () => revline.client.listRuns({ limit: 1 });
  const commands = (count) => load(revline.url, (send) => send(command), { connections: 1, count, settle });
  await commands(200);
  const before = await revline.usage();
  const { count } = await commands(scaled(2000));
  return ((await revline.usage()).cpuMilliseconds - before.cpuMilliseconds) / count;
}

export async function* measure() {
  const revline = await startRevline();
  for (const name of ['payer', 'other']) await revline.client.createAgent({ name, config: configuration() });
  await cost(revline);
  for (const [crowd, count, requestOf] of CROWDS) {
    const { alone, beside } = await inRounds({
      alone: () => cost(revline),
      async beside() {
        const disperse = await gather(revline, count, requestOf);
        return cost(revline).finally(disperse);
      },
    });
    yield figure({
      work: `A command's CPU time, beside ${crowd}`,
      unit: 'ms',
      samples: beside,
      reference: { name: 'alone', samples: alone },
      atMost: 2,
    });
  }
  await revline.stop();
}
