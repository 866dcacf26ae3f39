import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { ModelServer, type Reply } from '../../test/support/model-server.js';
import { ModelError } from './model-error.js';
import { Models } from './models.js';
import { ModelProviders } from './provider-settings.js';

let server: ModelServer;
beforeEach(async () => void (server = await ModelServer.start()));
afterEach(() => server.close());

const KEY = 'sk-secret-key';
const call = { workspace: 'default', model: 'local:m', messages: [{ role: 'user', text: 'secret prompt' } as const] };
const echo = `Bad key ${KEY} for "secret prompt"`;

function modelsOn(api: string, settings = {}) {
  const provider = { api, baseUrl: server.baseUrl, apiKeyEnv: 'KEY', ...settings };
  return new Models(ModelProviders.parse({ local: provider, other: provider }), { KEY });
}

async function failureOf(answer: Promise<unknown>) {
  const error = await answer.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  expect(inspect({ ...error, message: error.message, cause: error.cause }, { depth: null })).not.toContain('secret');
  return error;
}

async function until(condition: () => boolean) {
  while (!condition()) await sleep(5);
}

describe.each(['openai-compatible', 'openai', 'anthropic'])('%s', (api) => {
  test.each<[Reply, boolean, string]>([
    [{ status: 400, message: echo }, false, '400: it refuses the request. It says: Bad key [redacted] for "[…]"'],
    [{ status: 400, message: 'tool_use_failed' }, true, 'could not parse'],
    ['endless', false, 'longer than the limit of 8 MiB'],
    [{ status: 400, message: `prompt is too long: ${echo}` }, false, 'too long for the model'],
    [{ status: 401, message: echo }, false, '401: it refuses the key'],
    [{ status: 404, message: echo }, false, '404: it has no such model'],
    [{ status: 429, message: echo }, true, '429: its rate limit'],
    [{ status: 429, message: 'insufficient_quota' }, false, 'out of credit'],
    [{ status: 500, message: echo }, true, '500: it failed'],
    [{ status: 529, message: echo }, true, '529: it is overloaded'],
    [{ status: 307, headers: { location: '/v1/elsewhere' } }, false, 'redirects, which is not followed'],
    [{ text: echo, stop: 'refusal' }, false, 'declined to answer'],
    ['garbage', true, 'not in the form of its API'],
    [{ raw: '' }, true, 'not in the form of its API'],
    [{ raw: JSON.stringify({ choices: [], echo }) }, true, 'not in the form of its API'],
    ['drop', true, 'could not be reached'],
  ])('%j fails after one request, quoting neither key nor prompt', async (reply, retryable, message) => {
    server.script(reply);
    const error = await failureOf(modelsOn(api).generate(call));
    expect(error).toMatchObject({ retryable, retryAfterMs: undefined, message: expect.stringContaining(message) });
    expect(server.requests).toHaveLength(1);
    await until(() => server.open === 0);
  });

  test('Retry-After is passed on', async () => {
    server.script({ status: 429, headers: { 'Retry-After': '3' } });
    expect(await failureOf(modelsOn(api).generate(call))).toMatchObject({ retryable: true, retryAfterMs: 3000 });
  });

  test('a provider that is down can be tried again', async () => {
    await server.close();
    expect(await failureOf(modelsOn(api).generate(call))).toMatchObject({
      retryable: true,
      message: 'The provider "local" could not be reached (ECONNREFUSED).',
    });
  });

  test.each(['hang', 'stall'] as const)('a %s times out, and the connection is closed', async (reply) => {
    server.script(reply);
    const error = await failureOf(modelsOn(api, { timeoutSeconds: 0.2 }).generate(call));
    expect(error).toMatchObject({ retryable: true, message: 'The provider "local" gave no answer in 0.2 s.' });
    await until(() => server.open === 0);
  });

  test('a conversation that cannot be sent is not worth another attempt', async () => {
    expect(await failureOf(modelsOn(api).generate({ ...call, messages: [undefined] }))).toMatchObject({
      retryable: false,
    });
    expect(server.requests).toEqual([]);
  });
});

describe("a provider's own reason", () => {
  const system = 'Never refund more than "fifty" euros.\nAsk Dana first.';
  const token = `ghp_${'a1B2'.repeat(9)}`;

  test.each([
    ['Gemini', [{ error: { code: 400, message: 'No signature' } }], 'No signature'],
    ['Ollama', { error: 'm does not support tools' }, 'm does not support tools'],
    ['Cerebras', { message: 'Wrong format', type: 'invalid_request_error' }, 'Wrong format'],
    ['FastAPI', { detail: [{ msg: 'Field required', input: system }] }, 'Field required'],
    ['OpenRouter', { error: { message: 'Provider returned error', metadata: { raw: 'Too hot' } } }, 'Too hot'],
    ['a proxy', 'Bad\r\n\u001b request', 'Bad request'],
    ['one that quotes the prompt', { error: `Bad input ${JSON.stringify(system.slice(6))}.` }, 'Bad input "[…]".'],
    ['one that quotes a token', { error: `Bad ${token}` }, 'Bad [redacted]'],
    ['one that goes on', { error: 'on '.repeat(9000) }, `${'on '.repeat(166)}on…`],
  ])('is read from %s', async (_, body, reason) => {
    server.script({ status: 400, raw: typeof body === 'string' ? body : JSON.stringify(body) });
    const { message } = await failureOf(modelsOn('openai-compatible').generate({ ...call, system }));
    expect(message.split(' It says: ')[1]).toBe(reason);
  });

  test("lacks a proxy's password", async () => {
    const env = jest.replaceProperty(process, 'env', { HTTPS_PROXY: 'ann:open%20sesame@proxy:3128' });
    server.script({ status: 403, raw: `Denied: open sesame, ${btoa('ann:open sesame')}` });
    const { message } = await failureOf(modelsOn('openai-compatible').generate(call)).finally(() => env.restore());
    expect(message.split(' It says: ')[1]).toBe('Denied: [redacted], [redacted]');
  });
});

describe('the cap on concurrent calls', () => {
  const capped = (settings: object) => modelsOn('openai-compatible', settings);

  test('holds, through failures too', async () => {
    server.otherwise = async () => {
      await until(() => server.mostOpen >= 3);
      return sleep<Reply>(10, server.requests.length % 2 ? { status: 500 } : { text: 'Done.' });
    };
    const models = capped({ concurrency: 3 });
    await Promise.allSettled(Array.from({ length: 12 }, () => models.generate(call)));
    expect([server.requests.length, server.mostOpen]).toEqual([12, 3]);
  });

  test('does not count the wait for a turn against the timeout', async () => {
    server.script('hang', { text: 'Done.' });
    const models = capped({ concurrency: 1, timeoutSeconds: 1 });
    const ends = await Promise.allSettled([models.generate(call), models.generate(call)]);
    expect(ends.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  });

  test('is per provider, and an abort ends a call that waits or is in flight, and frees its place', async () => {
    server.script('hang');
    server.otherwise = { text: 'Done.' };
    const models = capped({ concurrency: 1 });
    const [inFlight, waiting] = [new AbortController(), new AbortController()];
    const [first, second] = [inFlight, waiting].map(({ signal }) => models.generate({ ...call, signal }));
    const third = models.generate(call);
    await until(() => server.requests.length === 1);
    expect((await models.generate({ ...call, model: 'other:m' })).text).toBe('Done.');

    waiting.abort('no longer wanted');
    await expect(second).rejects.toBe('no longer wanted');
    inFlight.abort('stopping');
    await expect(first).rejects.toBe('stopping');
    expect((await third).text).toBe('Done.');
    await expect(models.generate({ ...call, signal: inFlight.signal })).rejects.toBe('stopping');
    expect(server.requests).toHaveLength(3);
  });
});
