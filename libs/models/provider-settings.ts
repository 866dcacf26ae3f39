import { z } from 'zod';

/** Node's fetch gives up on an answer that has not begun after this long, whatever its caller would allow. */
const LONGEST_TIMEOUT_SECONDS = 300;

/** One provider under `models` in the operator's file. */
export const ProviderSettings = z
  .strictObject({
    api: z
      .enum(['openai-compatible', 'openai', 'anthropic'])
      .describe(
        "`openai` is OpenAI's Responses API, `anthropic` is Anthropic's Messages API, and `openai-compatible` " +
          'is chat completions. Current OpenAI models take tools only with `openai`, and Revline asks OpenAI ' +
          'not to store those conversations. llama.cpp enforces a schema only in chat completions. Its ' +
          'Responses API calls a reply complete when it has cut it off, which Revline sees only if ' +
          '`maxOutputTokens` was the cause.',
      ),
    baseUrl: z
      .url({ protocol: /^https?$/, error: 'Give an http or https address, such as http://127.0.0.1:8080/v1' })
      .regex(/^[^@?#]*$/, 'Give the address without a user, password or query. A key goes in apiKeyEnv')
      .optional()
      .describe('The address, up to and including `/v1`. For `openai` and `anthropic` it is their own by default.'),
    apiKeyEnv: z
      .string()
      .regex(
        /^[A-Za-z_]\w*$/,
        'Give the name of an environment variable, such as LOCAL_KEY, with no "$", and not the key',
      )
      .optional()
      .describe('The environment variable that holds the key. Without it, no key is sent.'),
    workspaces: z
      .array(z.string().min(1).normalize('NFC'))
      .default([])
      .describe('The workspaces that it serves besides `default`.'),
    concurrency: z.int().min(1).default(4).describe('The most calls at once, in each process.'),
    credits: z
      .strictObject({
        input: z.number().min(0).describe('The credits for a thousand input tokens.'),
        output: z.number().min(0).describe('The credits for a thousand output tokens.'),
      })
      .default({ input: 1, output: 1 })
      .describe("What tokens use up of a run's `limits.credits`."),
    maxOutputTokens: z
      .int()
      .min(1)
      .optional()
      .describe(
        "The most tokens in one reply, thinking included. Without it, a reply has the provider's own limit. " +
          "For `anthropic` that is the model's, or 4,096 if it is not a Claude model.",
      ),
    timeoutSeconds: z
      .number()
      .positive()
      .max(LONGEST_TIMEOUT_SECONDS)
      .default(120)
      .describe('How long one call may take.'),
  })
  .refine(({ api, baseUrl }) => api !== 'openai-compatible' || baseUrl !== undefined, {
    path: ['baseUrl'],
    error: 'An openai-compatible provider needs a baseUrl, such as http://127.0.0.1:8080/v1',
  })
  .refine(
    ({ api, baseUrl, apiKeyEnv }) => api === 'openai-compatible' || baseUrl !== undefined || apiKeyEnv !== undefined,
    {
      path: ['apiKeyEnv'],
      error: 'Name the environment variable that holds the key, such as OPENAI_API_KEY. None is read unless named',
    },
  );
export type ProviderSettings = z.infer<typeof ProviderSettings>;

/** All of `models` in the operator's file, by provider name. */
export const ModelProviders = z.record(z.string().regex(/^[^:]+$/), ProviderSettings, {
  error: ({ code }) => (code === 'invalid_key' ? 'A provider\'s name must not be empty or hold a ":"' : undefined),
});
export type ModelProviders = z.infer<typeof ModelProviders>;
