// This module loads the provider packages. Import it dynamically, so that a start does not wait for them.
import type { LanguageModelV3GenerateResult } from '@ai-sdk/provider';
import { readAnswer } from './answer.js';
import type { Api } from './apis/api.js';
import { chatCompletions } from './apis/chat-completions.js';
import { messages } from './apis/messages.js';
import { responses } from './apis/responses.js';
import type { Answer, Prompt } from './conversation.js';
import { requireWholePrompt } from './cut-prompt.js';
import { failureOf, refusesSchema } from './failures.js';
import { ModelError } from './model-error.js';
import { providerReason } from './provider-reason.js';
import type { ProviderSettings } from './provider-settings.js';
import { exchange, type Received } from './transport.js';
import { wirePrompt, wireTool } from './wire.js';

const APIS: Record<ProviderSettings['api'], Api> = {
  'openai-compatible': chatCompletions,
  openai: responses,
  anthropic: messages,
};

/** The Responses API takes no lower limit. */
const FEWEST_OUTPUT_TOKENS = 16;

export interface Endpoint {
  name: string;
  settings: ProviderSettings;
  /** Learnt from refusals: the models that cannot be held to a JSON schema. */
  schemaRefusers: Set<string>;
}

export interface Attempt extends Prompt {
  modelId: string;
  apiKey: string;
  /** The JSON Schema to hold the answer to, where the provider can. */
  answerSchema?: object;
  signal: AbortSignal;
}

/** Fails only with a ModelError. */
export async function attemptCall(endpoint: Endpoint, attempt: Attempt): Promise<Answer> {
  const { name, settings } = endpoint;
  const limits = [settings.maxOutputTokens, attempt.parameters?.maxOutputTokens].filter((limit) => limit !== undefined);
  const maxOutputTokens = limits.length > 0 ? Math.min(...limits) : undefined;
  const { result, body } = await request(endpoint, attempt, maxOutputTokens);
  await requireWholePrompt(name, attempt, result.usage.inputTokens.total ?? 0, async (prompt) => {
    const again = await request(endpoint, { ...attempt, ...prompt }, FEWEST_OUTPUT_TOKENS);
    return again.result.usage.inputTokens.total ?? 0;
  });
  return readAnswer(APIS[settings.api], result, body, { ...attempt, maxOutputTokens });
}

async function request(
  { name, settings, schemaRefusers }: Endpoint,
  attempt: Attempt,
  maxOutputTokens: number | undefined,
): Promise<{ result: LanguageModelV3GenerateResult; body: string }> {
  const { modelId, apiKey, tools = [], parameters = {}, signal } = attempt;
  const api = APIS[settings.api];
  const schema = schemaRefusers.has(modelId) ? undefined : attempt.answerSchema;
  let received: Received | undefined;
  const model = api.model(modelId, {
    apiKey,
    baseURL: settings.baseUrl ?? api.defaultBaseUrl!,
    async fetch(url, init) {
      received = await exchange(name, url, init);
      return new Response((api.repair?.(received.body) ?? received.body) || null, { status: received.status });
    },
  });

  try {
    const result = await model.doGenerate({
      ...parameters,
      prompt: wirePrompt(attempt),
      tools: tools.map((tool) => ({ ...wireTool(tool), ...api.toolOptions })),
      responseFormat: schema && { type: 'json', schema },
      providerOptions: api.providerOptions(parameters),
      maxOutputTokens,
      abortSignal: signal,
    });
    return { result, body: received!.body };
  } catch (error) {
    if (error instanceof ModelError) throw error;
    if (!received)
      throw new ModelError(`The call to the provider "${name}" could not be made (${(error as Error).name}).`, false);
    if (!schema || !refusesSchema(received))
      throw failureOf(name, received, await providerReason(received.body, apiKey, attempt));
    schemaRefusers.add(modelId);
    throw new ModelError(
      `The provider "${name}" takes no JSON schema for this model. Further calls ask for JSON in the prompt alone.`,
      true,
      0,
    );
  }
}
