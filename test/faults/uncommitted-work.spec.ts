import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, jest, test } from '@jest/globals';
import { Writer } from '#libs/writer/writer';
import { FaultyStore } from '../support/faulty-store.js';
import { useServer } from '../support/server.js';
import { until } from '../support/until.js';

const store = new FaultyStore();
const server = useServer({ store: store.open });
const agent = 'refunds';

test('a check does not judge a run whose end is still being written', async () => {
  const criteria = [{ text: 'Says so', check: { kind: 'contains', text: 'Done' } as const }];
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.', criteria } });
  const start = () => server.admin.requestRun({ agent }).then(() => server.admin.claimRun({}));
  const [first, second] = [await start(), await start()];
  const finish = ({ id, lease }) => server.admin.finishRun({ run: id, lease, outcome: 'completed', output: 'Done' });

  // The first run's verdict is written just before the second's end, and its job then looks for more work.
  const submit = jest.spyOn(Writer.prototype, 'submit');
  let finishing;
  store.onAppends(
    (real) => real(),
    async (real) => {
      submit.mockClear();
      finishing = finish(second);
      await until(() => expect(submit).toHaveBeenCalled());
      return real();
    },
    async (real) => {
      for (let turn = 0; turn < 20; turn++) await nextTurn();
      return real();
    },
  );
  await finish(first);
  await until(async () => expect(await server.events({ type: 'RunEvaluated' })).toHaveLength(2));
  await finishing;
  const verdicts = (await server.events({ type: 'RunEvaluated' })).flatMap(({ entry }) => entry.data.verdicts);
  expect(verdicts).toMatchObject([{ passed: true }, { passed: true }]);
});
