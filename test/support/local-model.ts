import { afterEach, beforeEach } from '@jest/globals';
import { Models } from '#libs/models/models';
import { ModelProviders } from '#libs/models/provider-settings';
import { ModelServer } from './model-server.js';

export const question = { role: 'user', text: 'Refund order 7.' } as const;
export const call = { workspace: 'default', model: 'local:qwen3:8b', system: 'Be brief.', messages: [question] };

/** The provider `local`, scripted anew for each test. */
export function useLocalModel() {
  const local = {
    server: undefined as unknown as ModelServer,
    on(api: string, settings = {}) {
      const provider = { api, baseUrl: local.server.baseUrl, apiKeyEnv: 'KEY', ...settings };
      return new Models(ModelProviders.parse({ local: provider }), { KEY: 'sk-1\n' });
    },
  };
  beforeEach(async () => void (local.server = await ModelServer.start()));
  afterEach(() => local.server.close());
  return local;
}
