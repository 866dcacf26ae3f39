import { execFileSync } from 'node:child_process';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { ModelServer } from '../../test/support/model-server.js';
import { Models } from './models.js';
import { ModelProviders } from './provider-settings.js';

let server: ModelServer;
let fetched: string[];

beforeEach(async () => {
  server = await ModelServer.start();
  server.otherwise = { text: 'Done.' };
  // Whatever address is asked for is noted, and the request goes to the stand-in.
  const realFetch = fetch;
  fetched = [];
  jest.spyOn(globalThis, 'fetch').mockImplementation((url, init) => {
    fetched.push(String(url));
    return realFetch(new URL(new URL(String(url)).pathname, server.baseUrl), init);
  });
  const ambient = { ANTHROPIC_API_KEY: 'ambient', OPENAI_API_KEY: 'ambient', AI_GATEWAY_API_KEY: 'ambient' };
  const elsewhere = `${server.baseUrl}/ambient`;
  jest.replaceProperty(process, 'env', {
    ...ambient,
    ANTHROPIC_BASE_URL: elsewhere,
    OPENAI_BASE_URL: elsewhere,
    KEY: 'sk-1',
  });
});

afterEach(async () => {
  jest.restoreAllMocks();
  await server.close();
});

const local = (settings = {}) => ({ api: 'openai-compatible', baseUrl: server.baseUrl, ...settings });
const modelsOf = (providers: object) => new Models(ModelProviders.parse(providers));
const call = { workspace: 'default', model: 'local:m', messages: [{ role: 'user', text: 'Hello.' } as const] };

test('a provider serves the default workspace, and others only where it lists them', async () => {
  const models = modelsOf({ local: local({ workspaces: ['cafe\u0301'] }), hidden: local() });
  expect(['default', 'café', 'sales'].map((workspace) => models.serves(workspace, 'local:m'))).toEqual([
    true,
    true,
    false,
  ]);
  await expect(models.generate({ ...call, workspace: 'café', model: 'hidden:m' })).rejects.toThrow(/has: local\.$/);
  await expect(models.generate({ ...call, workspace: 'sales' })).rejects.toThrow('This workspace has none');
  expect(fetched).toEqual([]);
});

test.each(['openai/gpt-4o', 'sonnet', 'local', 'local:', ':m', '', 'constructor:m'])(
  '%j reaches nothing',
  async (model) => {
    await expect(modelsOf({ local: local() }).generate({ ...call, model })).rejects.toMatchObject({
      name: 'ModelError',
      retryable: false,
      message: expect.stringContaining('must be "provider:model"'),
    });
    expect(fetched).toEqual([]);
  },
);

describe.each(['openai-compatible', 'openai', 'anthropic'])('%s', (api) => {
  test('sends no key that the operator did not name', async () => {
    await modelsOf({ local: local({ api }) }).generate(call);
    expect(JSON.stringify(server.requests[0].headers)).not.toMatch(/ambient|sk-1/);
  });

  test.each([
    [undefined, 'is not set'],
    ['two\nlines', 'holds a space or a character that a key cannot have'],
  ])('makes no call when the named key is %j', async (value, fault) => {
    process.env.KEY = value;
    await expect(modelsOf({ local: local({ api, apiKeyEnv: 'KEY' }) }).generate(call)).rejects.toMatchObject({
      retryable: false,
      message: `The environment variable that apiKeyEnv names for the provider "local" ${fault}.`,
    });
    expect(fetched).toEqual([]);
  });

  test('fetches no address that stands in a prompt', async () => {
    const models = modelsOf({ local: local({ api }) });
    const address = `${server.baseUrl}/picture.png`;
    const parts = [{ type: 'image', image: address }];
    await models.generate({ ...call, messages: [{ role: 'user', text: address, content: parts }] });
    await models.generate({ ...call, messages: [{ role: 'user', text: parts }] });
    expect(fetched).toEqual([expect.not.stringContaining('picture'), expect.not.stringContaining('picture')]);
  });

  test('prints no warnings', async () => {
    const printers = [jest.spyOn(console, 'info'), jest.spyOn(console, 'warn')];
    await modelsOf({ local: local({ api }) }).generate(call);
    for (const printer of printers) expect(printer).not.toHaveBeenCalled();
  });
});

test.each([
  ['anthropic', 'https://api.anthropic.com/v1/messages'],
  ['openai', 'https://api.openai.com/v1/responses'],
])('the address of %s is not taken from the environment', async (api, address) => {
  await modelsOf({ local: { api, apiKeyEnv: 'KEY' } }).generate(call);
  expect(fetched).toEqual([address]);
});

test('the built library loads the provider packages only at the first call', () => {
  const program = `
    import { register } from 'node:module';
    const hook = 'export const resolve = (name, context, next) => /^@ai-sdk/.test(name) ? Promise.reject(new Error("loading ai")) : next(name, context)';
    register('data:text/javascript,' + encodeURIComponent(hook));
    const { Models } = await import('#libs/models/models');
    const models = new Models(${JSON.stringify(ModelProviders.parse({ local: local({ timeoutSeconds: 1 }) }))});
    console.log('started');
    await models.generate(${JSON.stringify(call)}).catch((error) => console.log(error.message));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', program], { encoding: 'utf8' });
  expect(printed).toBe('started\nloading ai\n');
});
