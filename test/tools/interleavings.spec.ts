import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ProblemError } from '#libs/api/client';
import type { Claim } from '#libs/api/routes/runs';
import type { Event } from '#libs/domain/kernel/event';
import { copyOf, verify } from '../audit/forgery.js';
import { choice, pick, seldom } from '../simulation/model/step.js';
import { useCrm } from '../support/crm.js';
import { TestServer } from '../support/server.js';

const crm = useCrm({ concurrency: 2 });
const agent = 'refunds';
const TOOLS = ['crm.refund', 'crm.delete_customer'];
const CONFIGS = [
  { tools: ['crm.refund'] },
  { tools: ['crm.refund'], gates: ['crm.refund'] },
  { tools: TOOLS, gates: ['crm.delete_customer'] },
  { tools: TOOLS },
  { tools: [] },
].map((config) => ({ instructions: 'Help.', ...config }));

interface World {
  server: TestServer;
  claims: Claim[];
  calls: Promise<unknown>[];
}

const latest = <Item>(items: Item[], drawn: number) => pick(items.slice(-2), drawn);
const stop = ({ server }: World) => server.admin.stopAgent({ agent });

/** A call is never waited for, since it may wait for a later step. Its `mark` finds it at the connector. */
function call({ claims, calls }: World, drawn: number) {
  const { url, token } = latest(claims, drawn)?.gateway ?? {};
  if (!url) return;
  const params = { name: TOOLS[drawn < 45 ? 0 : 1], arguments: { mark: calls.length } };
  const body = JSON.stringify({ jsonrpc: '2.0', id: calls.length, method: 'tools/call', params });
  calls.push(
    fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body }).then((sent) => sent.text()),
  );
}

async function decide({ server: { admin } }: World, drawn: number) {
  const approval = latest((await admin.listApprovals({ status: 'pending' })).items, drawn)?.id;
  if (approval) await (drawn < 50 ? admin.approveCall({ approval }) : admin.denyCall({ approval }));
}

async function start({ server: { admin }, claims }: World, drawn: number) {
  const writes = (['simulated', 'supervised', 'supervised', 'real'] as const)[drawn % 10];
  const { activeRevision: revision } = await admin.getAgent({ agent });
  const claim = writes
    ? admin.requestTestRun({ agent, revision, writes, claim: true })
    : admin.requestRun({ agent, claim: true });
  claims.push((await claim) as Claim);
}

const STEPS: Record<string, [weight: number, play: (world: World, drawn: number) => unknown]> = {
  call: [12, call],
  decide: [6, decide],
  start: [5, start],
  promote: [4, ({ server }) => server.admin.promoteAgent({ agent })],
  return: [2, ({ server }) => server.admin.returnToDryRun({ agent })],
  activate: [
    2,
    ({ server }, drawn) => server.admin.forkRevision({ agent, config: pick(CONFIGS, drawn), activate: true }),
  ],
  rollBack: [1, ({ server }) => server.admin.rollBack({ agent })],
  acknowledge: [1, ({ server }, drawn) => drawn < 20 && server.admin.acknowledgeTools({ agent, tools: TOOLS })],
  stop: [1, (world) => stop(world).then(() => world.server.admin.resumeAgent({ agent }))],
};

const steps = fc.record({
  name: fc.oneof(...Object.entries(STEPS).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name) }))),
  drawn: choice,
  races: seldom,
});

/** The rules, read straight off the log up to a call: what stood against making it for real. */
function objections(log: Event[], { position, data: made }: Event<'ToolCalled'>, tool: string) {
  const last = <Type extends Event['type']>(type: Type, having: object = {}) =>
    log
      .slice(0, position)
      .findLast(
        (event) =>
          event.type === type && Object.entries(having).every(([key, value]) => Reflect.get(event.data, key) === value),
      ) as Event<Type> | undefined;
  const { run, approval = 'none' } = made;
  const requested = last('RunRequested', { run })!;
  const { manifest } = last('RevisionSaved', { hash: last('RunStarted', { run })!.data.hash })!.data;
  const promoted = last('AgentPromoted')?.position ?? Infinity;
  const isLiveThroughout = promoted < requested.position && (last('AgentReturnedToDryRun')?.position ?? 0) < promoted;
  const writes = requested.data.test?.writes ?? 'real';
  const isApproved = last('ApprovalGranted', { approval, run }) && !last('ToolCalled', { approval });
  return Object.entries({
    ended: last('RunFinished', { run }),
    unlisted: !manifest.tools.includes(tool),
    'dry run': writes === 'simulated' || (writes === 'real' && !isLiveThroughout),
    unapproved: (writes === 'supervised' || manifest.gates.includes(tool)) && !isApproved,
    unacknowledged: tool === 'crm.delete_customer' && !last('DestructiveToolsAcknowledged'),
  }).flatMap(([objection, stands]) => (stands ? [objection] : []));
}

test('no interleaving makes a real write that the rules forbid, or makes one twice', async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(fc.noBias(fc.array(steps, { minLength: 250, maxLength: 250 })), async (history) => {
    crm.reset();
    const server = new TestServer({ config: crm.config });
    await server.create();
    try {
      const world: World = { server, claims: [], calls: [] };
      await server.admin.createAgent({ name: agent, config: CONFIGS[1] });
      const racing: Promise<unknown>[] = [];
      for (const { name, drawn, races } of history) {
        const playing = Promise.resolve(STEPS[name][1](world, drawn)).catch((error) => {
          if (!(error instanceof ProblemError && error.problem.status === 409)) throw error;
        });
        racing.push(playing);
        await (races ? nextTurn() : playing);
      }
      await Promise.all(racing);
      await stop(world);
      await Promise.all(world.calls);

      const events = await server.events();
      const log = events.map(({ entry }) => entry as Event);
      const recorded = log.filter((event) => event.type === 'ToolCalled');
      const markOf = ({ position }: Event) => (events[position].content.arguments.value as { mark: number }).mark;
      const real = recorded.filter(({ data }) => data.handling === 'real');
      expect(
        crm
          .calls()
          .map(({ input }) => input.mark)
          .sort(),
      ).toEqual([...new Set(real.map(markOf))].sort());
      for (const { name, input } of crm.calls())
        expect(
          objections(
            log,
            real.find((event) => markOf(event) === input.mark)!,
            `crm.${name}`,
          ),
        ).toEqual([]);
      await verify(await copyOf(server));
      for (const { data } of recorded)
        seen.add(`${data.reason ?? data.handling}${data.approval ? ' after asking' : ''}`);
      for (const { type } of log) seen.add(type);
    } finally {
      await server.destroy();
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 4, endOnFailure: true });
  const mustHappen = ['real', 'real after asking', 'simulated', 'not-in-revision', 'ApprovalDenied', 'ApprovalVoided'];
  expect(mustHappen.filter((each) => !seen.has(each))).toEqual([]);
}, 300_000);
