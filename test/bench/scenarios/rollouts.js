import { figure } from '../harness/figure.js';
import { load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const agent = 'support';
const BURST = 500;

async function serving(rollout) {
  const revline = await startRevline();
  await revline.client.createAgent({ name: agent, config: { instructions: 'Help.' } });
  await revline.client.pushAgentFile({ agent, config: { instructions: 'Help more.' }, activate: true, rollout });
  return revline;
}

let conversations = 0;

/** The server's CPU time for the starts alone, with the views that follow them. Each burst is finished before the next. */
async function microsecondsToStart({ url, client, usage }, inConversations) {
  const settle = () => Promise.all([client.listRuns({ limit: 1 }), client.getEvaluations({ agent, revision: 1 })]);
  const bursts = scaled(10);
  let milliseconds = 0;
  for (let burst = 0; burst < bursts; burst++) {
    const claims = [];
    const start = async (send) => {
      const conversation = inConversations ? `talk ${conversations++}` : undefined;
      claims.push(await send(request('POST', `/agents/${agent}/runs`, { claim: true, conversation })));
    };
    milliseconds -= (await usage()).cpuMilliseconds;
    await load(url, start, { count: BURST, settle });
    milliseconds += (await usage()).cpuMilliseconds;
    const finish = (send) => {
      const { id, lease } = JSON.parse(claims.pop());
      return send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed' }));
    };
    await load(url, finish, { count: BURST, settle });
  }
  return (1000 * milliseconds) / (bursts * BURST);
}

export async function* measure() {
  const [plain, rolling] = [await serving(), await serving({ phases: [{ percent: 50 }], settleSeconds: 86_400 })];
  for (const inConversations of [false, true]) {
    for (const side of [plain, rolling]) await microsecondsToStart(side, inConversations);
    const times = await inRounds({
      plain: () => microsecondsToStart(plain, inConversations),
      rolling: () => microsecondsToStart(rolling, inConversations),
    });
    yield figure({
      work: `CPU time to start a run during a rollout${inConversations ? ', each in a new conversation' : ''}`,
      unit: 'µs',
      samples: times.rolling,
      reference: { name: 'with none', samples: times.plain },
      atMost: 1.1,
    });
  }
  await Promise.all([plain.stop(), rolling.stop()]);
}
