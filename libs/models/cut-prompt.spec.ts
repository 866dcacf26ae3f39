import { describe, expect, test } from '@jest/globals';
import { call, useLocalModel } from '../../test/support/local-model.js';

const local = useLocalModel();

describe('a prompt past the context of a server that cuts it silently', () => {
  const words = (count: number) => ({ role: 'user', text: 'word '.repeat(count) }) as const;
  const generate = (...messages) => local.on('openai-compatible').generate({ ...call, messages });
  const counting = (...counts: number[]) =>
    local.server.script(...counts.map((inputTokens) => ({ text: 'Yes', inputTokens })));
  const cut = { retryable: false, message: expect.stringMatching(/too long for the model.*cut it to \d+ tokens/) };

  test.each([
    ['far too low', 9000, [2050]],
    ['a little low, and does not grow with the prompt', 3000, [2500, 2500]],
    ['the size of a context, and does not grow with the prompt', 3500, [4096, 4096]],
  ])('is noticed by a count that is %s', async (_, length, counts) => {
    counting(...counts);
    await expect(generate(words(length))).rejects.toMatchObject(cut);
    expect(local.server.requests).toHaveLength(counts.length);
  });

  test('is noticed when an old message is dropped', async () => {
    counting(3900, 3950, 3950);
    const first = await generate(words(100));
    await expect(generate(words(100), first, words(300))).rejects.toMatchObject(cut);
  });

  test.each([[[4000]], [[4096, 4128]], [[0]]])('is not seen in the counts %j', async (counts) => {
    counting(...counts);
    expect((await generate(words(3500))).text).toBe('Yes');
    expect(local.server.requests).toHaveLength(counts.length);
  });
});
