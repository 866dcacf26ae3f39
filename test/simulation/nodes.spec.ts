import { describe, expect, test } from '@jest/globals';
import { check } from '../faults/checker.js';
import { SABOTAGE } from '../faults/sabotage.js';
import { History } from './nodes/history.js';

const HISTORIES = 300;
const ONLY = process.env.REVLINE_TEST_SEED;
const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test('three nodes keep every promise through lost replies, conflicts, crashes and clock jumps', async () => {
  const met: Record<string, number> = {};
  for (const seed of ONLY ? [Number(ONLY)] : seeds(HISTORIES)) {
    const history = new History(seed);
    await history.run().catch((error) => history.errors.push(error));
    const findings = [...history.errors, ...check(history.attempts, history.log)];
    expect({ replay: `REVLINE_TEST_SEED=${seed}`, findings }).toEqual({ replay: expect.any(String), findings: [] });

    const add = (name: string, count = 1) => (met[name] = (met[name] ?? 0) + count);
    for (const [name, count] of Object.entries({ ...history.counts, ...history.network.counts })) add(name, count);
    for (const { outcome } of history.attempts) add(outcome);
    for (const { entry } of history.log) add(entry.type);
  }
  if (ONLY) return;
  const faults = ['conflicts', 'lostReplies', 'lateAppends', 'crashes', 'clockJumps', 'unknown', 'unwritten'];
  const work = ['TickFired', 'TicksMissed', 'DeliveryAccepted', 'RunStarted', 'CaseFinished', 'RevisionActivated'];
  expect([...faults, ...work].filter((name) => !(met[name]! >= HISTORIES / 3))).toEqual([]);
}, 300_000);

test('a seed gives the same history each time', async () => {
  const summary = async () => {
    const { attempts, log } = await new History(7).run();
    return [attempts.map(({ answer, ...rest }) => rest), log.map(({ entry }) => [entry.type, entry.time])];
  };
  expect(await summary()).toEqual(await summary());
});

describe('the checker can fail', () => {
  test.each([
    ['drop-commands', /^lost (request|case|activation|finish)/m],
    ['forget-keys', /^doubled (request|case|activation)/m],
    ['skip-the-head', /^stale read/m],
  ] as const)('with a writer that is broken by %s', async (sabotage, finding) => {
    const mend = SABOTAGE[sabotage]();
    const findings = [];
    try {
      for (const seed of seeds(5)) {
        const history = await new History(seed).run();
        findings.push(...check(history.attempts, history.log));
      }
    } finally {
      mend();
    }
    expect(findings.join('\n')).toMatch(finding);
  });

  type Log = History['log'];
  const first = (log: Log, type: string) => log.find(({ entry }) => entry.type === type)!;
  const delivered = (log: Log) => log.find(({ content }) => content.input?.value.delivery)!;
  test.each<[string, (log: Log) => unknown]>([
    ['doubled tick', (log) => log.push(first(log, 'TickFired'))],
    ['lost tick', (log) => (first(log, 'TickFired').entry.type = 'Nothing')],
    ['doubled delivery', (log) => log.push(delivered(log))],
    ['lost delivery', (log) => (delivered(log).entry.type = 'Nothing')],
    ['doubled claim', (log) => log.push(first(log, 'RunStarted'))],
    ['lost claim', (log) => (first(log, 'RunStarted').entry.type = 'Nothing')],
    ['wrong pin', (log) => first(log, 'RunStarted').entry.data.revision++],
  ])('with a log that has a %s', async (finding, tamper) => {
    const { attempts, log } = await new History(1).run();
    tamper(log);
    expect(check(attempts, log).join('\n')).toContain(finding);
  });
});
