import { expect, test } from '@jest/globals';
import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import { priced } from './prices.js';

const tokens = { inputTokens: 1000, outputTokens: 100 };
const cost = (model, prices = {}, more = {}, at = '2026-01-01T00:00:00Z') =>
  priced({ model, ...tokens, ...more }, prices, at)[0].cost;

test.each(['gpt-4o', 'gpt-4o-2024-08-06', 'openai:gpt-4o', 'openai/gpt-4o', 'gpt:gpt-4o'])(
  'the table knows %s',
  (model) => expect(cost(model)).toBe(0.0035),
);

test.each(['our-own', 'local:gpt-oss-20b', 'deepseek-r1:8b', 'constructor'])('%s has no known price', (model) =>
  expect(cost(model)).toBeNull(),
);

test('cached tokens are a part of the input, at their own price', () => {
  expect(cost('gpt-4o', {}, { cachedInputTokens: 800 })).toBe(0.0025);
  expect(cost('own', { own: { input: 2, output: 10, cachedInput: 1 } }, { cachedInputTokens: 800 })).toBe(0.0022);
  expect(cost('own', { own: { input: 2, output: 10 } }, { cachedInputTokens: 800 })).toBe(0.003);
  expect(cost('gpt-4o', {}, { cachedInputTokens: 1001 })).toBeNull();
});

test("the operator's price comes first, by the closest name", () => {
  const prices = { 'gpt-4o': { input: 1, output: 0 }, 'azure:gpt-4o': { input: 0, output: 0 } };
  const models = ['gpt-4o', 'gpt-4o-2024-08-06', 'proxy:gpt-4o', 'azure:gpt-4o', 'gpt-4o-mini'];
  expect(models.map((model) => cost(model, prices))).toEqual([0.001, 0.001, 0.001, 0, 0.00021]);
});

test("the table's price is the one of that time", () =>
  expect([cost('o3', {}, {}, '2025-05-01'), cost('o3', {}, {}, '2025-07-01')]).toEqual([0.014, 0.0028]));

test.each([1000, 300_000])('with %i tokens, each model costs what the table itself works out', async (inputTokens) => {
  const timestamp = new Date('2026-06-01T00:30:00Z');
  const usage = { input_tokens: inputTokens, output_tokens: 100, cache_read_tokens: 800 };
  const more = { inputTokens, cachedInputTokens: 800 };
  for (const { id: providerId, models } of await waitForUpdate()) {
    for (const { id } of models) {
      const listed = calcPrice(usage, id, { providerId, timestamp });
      if (listed) expect(cost(`${providerId}:${id}`, {}, more, timestamp)).toBeCloseTo(listed.total_price, 10);
    }
  }
});
