import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { ModelProviders } from './provider-settings.js';

const local = { api: 'openai-compatible', baseUrl: 'http://127.0.0.1:8080/v1' };

test('what is left out gets its default', () => {
  const claude = { api: 'anthropic', apiKeyEnv: 'CLAUDE_KEY' };
  const defaults = { workspaces: [], concurrency: 4, credits: { input: 1, output: 1 }, timeoutSeconds: 120 };
  expect(ModelProviders.parse({ local, claude })).toEqual({
    local: { ...local, ...defaults },
    claude: { ...claude, ...defaults },
  });
});

test.each([
  [{ local: { ...local, apiKey: 'sk-secret' } }, 'Unrecognized key: "apiKey"'],
  [{ local: { ...local, apiKeyEnv: 'sk-secret' } }, 'name of an environment variable'],
  [{ local: { ...local, apiKeyEnv: '$LOCAL_KEY' } }, 'with no "$"'],
  [{ local: { ...local, baseUrl: 'localhost:8080/v1' } }, 'http or https'],
  [{ local: { ...local, baseUrl: 'http://user:sk-secret@127.0.0.1/v1' } }, 'without a user, password'],
  [{ local: { ...local, concurrency: 0 } }, 'local.concurrency'],
  [{ local: { ...local, timeoutSeconds: 301 } }, '<=300'],
  [{ local: { api: 'openai-compatible' } }, 'needs a baseUrl'],
  [{ local: { api: 'anthropic' } }, 'None is read unless named'],
  [{ local: { ...local, api: 'ollama' } }, '"openai-compatible"|"openai"|"anthropic"'],
  [{ local: { api: 'openai' } }, 'None is read unless named'],
  [{ 'local:qwen3': local }, 'or hold a ":"'],
])('%j is refused with advice, and no secret is repeated', (providers, advice) => {
  const message = z.prettifyError(ModelProviders.safeParse(providers).error!);
  expect(message).toContain(advice);
  expect(message).not.toContain('sk-secret');
});
