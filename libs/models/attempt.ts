// The only module that loads the `ai` packages. Import it dynamically, so that a start does not wait for them.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import {
  APICallError,
  defaultSettingsMiddleware,
  generateText,
  InvalidResponseDataError,
  jsonSchema,
  wrapLanguageModel,
  type JSONSchema7,
  type LanguageModel,
} from 'ai';
import type { Answer, Prompt } from './conversation.js';
import { failureOf, refusesSchema, unreachable } from './failures.js';
import { ModelError, nonsense } from './model-error.js';
import type { ProviderSettings } from './provider-settings.js';
import { readToolCall, wireMessage, wireName, wireTool } from './wire.js';

// Otherwise the package prints its warnings to standard output, among the JSON of logs and commands.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Endpoint {
  name: string;
  settings: ProviderSettings;
  /** Learnt from a refusal: this server does not take a JSON schema in `response_format`. */
  refusesSchema: boolean;
}

export interface Attempt extends Prompt {
  modelId: string;
  apiKey: string;
  /** The JSON Schema to hold the answer to, where the provider can. */
  answerSchema?: object;
  signal: AbortSignal;
}

/** A redirect would carry the prompt, and Anthropic's key header, to an address that the operator did not name. */
function fetchWithoutRedirects(provider: string): typeof fetch {
  return (url, init) =>
    fetch(url, { ...init, redirect: 'manual' }).catch((error: unknown) => {
      throw unreachable(provider, error);
    });
}

/** Always an object: given a string, the package would call its own gateway. */
function languageModel(
  { name, settings: { api, baseUrl } }: Endpoint,
  modelId: string,
  apiKey: string,
): Extract<LanguageModel, { specificationVersion: 'v3' }> {
  // Left undefined, the key and the address would be read from ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL.
  const options = { apiKey, fetch: fetchWithoutRedirects(name) };
  return api === 'anthropic'
    ? createAnthropic({ ...options, baseURL: baseUrl ?? 'https://api.anthropic.com/v1' })(modelId)
    : createOpenAICompatible({
        ...options,
        baseURL: baseUrl!,
        name: 'openaiCompatible',
        supportsStructuredOutputs: true,
      })(modelId);
}

async function ask(endpoint: Endpoint, attempt: Attempt): Promise<Answer> {
  const { modelId, apiKey, system, messages, tools = [], maxOutputTokens, answerSchema, signal } = attempt;
  const responseFormat =
    answerSchema && !endpoint.refusesSchema
      ? { type: 'json' as const, schema: answerSchema as JSONSchema7 }
      : undefined;
  const result = await generateText({
    // The package's own structured output would also parse the answer, more strictly than local models can meet.
    model: wrapLanguageModel({
      model: languageModel(endpoint, modelId, apiKey),
      middleware: defaultSettingsMiddleware({ settings: { responseFormat } }),
    }),
    system,
    messages: messages.map(wireMessage),
    tools: Object.fromEntries(
      tools.map((tool) => {
        const { description, inputSchema } = wireTool(tool);
        return [wireName(tool.name), { description, inputSchema: jsonSchema(inputSchema) }];
      }),
    ),
    // Strict mode refuses any schema with an optional field.
    providerOptions: { openaiCompatible: { strictJsonSchema: false } },
    maxOutputTokens,
    maxRetries: 0,
    abortSignal: signal,
  });

  if (result.finishReason === 'content-filter') throw new ModelError('The model declined to answer.', false);
  const toolCalls = result.toolCalls.map((call) => readToolCall(call, tools));
  const truncated = result.finishReason === 'length';
  // After a tool's result a model may well have nothing to add.
  if (result.text.trim() === '' && toolCalls.length === 0 && !truncated && messages.at(-1)?.role !== 'tool') {
    throw nonsense('is empty');
  }
  return {
    role: 'assistant',
    text: result.text,
    toolCalls,
    reasoning: result.reasoning.map(({ text, providerMetadata }) => ({ text, providerMetadata })),
    usage: { inputTokens: result.usage.inputTokens ?? 0, outputTokens: result.usage.outputTokens ?? 0 },
    truncated,
  };
}

/** Makes one request, and fails only with a ModelError. */
export async function attemptCall(endpoint: Endpoint, attempt: Attempt): Promise<Answer> {
  try {
    return await ask(endpoint, attempt);
  } catch (error) {
    if (error instanceof ModelError) throw error;
    if (InvalidResponseDataError.isInstance(error)) throw nonsense('is not in the form of its API');
    if (!APICallError.isInstance(error)) {
      throw new ModelError(
        `The call to the provider "${endpoint.name}" could not be made (${(error as Error).name}).`,
        false,
      );
    }
    const { response_format: sentFormat } = error.requestBodyValues as { response_format?: object };
    if (sentFormat === undefined || !refusesSchema(error)) throw failureOf(endpoint.name, error);
    endpoint.refusesSchema = true;
    throw new ModelError(
      `The provider "${endpoint.name}" takes no JSON schema. Further calls ask for JSON in the prompt alone.`,
      true,
      0,
    );
  }
}
