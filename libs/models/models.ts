import type { z } from 'zod';
import { serves } from '#libs/configuration/names';
import type { Endpoint } from './attempt.js';
import type { Answer, Prompt, Usage } from './conversation.js';
import { ModelError } from './model-error.js';
import type { ModelProviders } from './provider-settings.js';
import { Slots } from './slots.js';
import { askForObject, jsonSchemaOf, readObject } from './structured.js';

export interface ModelCall extends Prompt {
  workspace: string;
  /** "provider:model". The model's part may hold colons. */
  model: string;
  /** An abort, waiting or in flight, rejects with the signal's reason: it is the caller's doing, not a ModelError. */
  signal?: AbortSignal;
}

interface Provider extends Endpoint {
  slots: Slots;
}

/** The operator's model providers. Each call is one attempt: to wait and try again is up to the caller. */
export class Models {
  readonly #providers: Provider[];
  readonly #env: NodeJS.ProcessEnv;

  constructor(providers: ModelProviders, env: NodeJS.ProcessEnv = process.env) {
    this.#providers = Object.entries(providers).map(([name, settings]) => ({
      name,
      settings,
      schemaRefusers: new Set(),
      slots: new Slots(settings.concurrency),
    }));
    this.#env = env;
  }

  /** Whether "provider:model" names a provider that this workspace may use. */
  serves(workspace: string, model: string): boolean {
    return this.#resolve(workspace, model) !== undefined;
  }

  creditsFor(workspace: string, model: string, { inputTokens, outputTokens }: Usage): number {
    const { input = 0, output = 0 } = this.#resolve(workspace, model)?.provider.settings.credits ?? {};
    return (inputTokens * input + outputTokens * output) / 1000;
  }

  generate(call: ModelCall): Promise<Answer> {
    return this.#attempt(call);
  }

  /**
   * The schema is of an object, since providers take nothing else at the top. Put a union under a key.
   * A provider that can enforce a schema gets `enforced`, which may be narrower than what is asked for and checked.
   */
  async generateObject<Schema extends z.ZodObject>(
    schema: Schema,
    call: Omit<ModelCall, 'tools'>,
    enforced: z.ZodObject = schema,
  ): Promise<{ object: z.output<Schema>; usage: Usage }> {
    const system = askForObject(call.system, jsonSchemaOf(schema));
    const answer = await this.#attempt({ ...call, system }, jsonSchemaOf(enforced));
    return { object: readObject(schema, answer), usage: answer.usage };
  }

  #providersOf(workspace: string): Provider[] {
    return this.#providers.filter(({ settings }) => serves(settings, workspace));
  }

  #resolve(workspace: string, model: string): { provider: Provider; modelId: string } | undefined {
    const [name, ...rest] = model.split(':');
    const provider = this.#providersOf(workspace).find((each) => each.name === name);
    const modelId = rest.join(':');
    return provider === undefined || modelId === '' ? undefined : { provider, modelId };
  }

  /** The same for a provider that does not exist as for one that serves only others. */
  #unknownModel(workspace: string): ModelError {
    const names = this.#providersOf(workspace).map(({ name }) => name);
    const advice =
      names.length === 0
        ? "This workspace has none: add one under `models` in the operator's file."
        : `This workspace has: ${names.join(', ')}.`;
    return new ModelError(`The model must be "provider:model", with a provider of the operator's. ${advice}`, false);
  }

  #keyOf({ name, settings: { apiKeyEnv } }: Provider): string {
    if (apiKeyEnv === undefined) return '';
    const key = this.#env[apiKeyEnv]?.trim() ?? '';
    if (/^[!-~]+$/.test(key)) return key;
    // The variable goes unnamed, in case the key itself was pasted in place of its name.
    const fault = key === '' ? 'is not set' : 'holds a space or a character that a key cannot have';
    throw new ModelError(`The environment variable that apiKeyEnv names for the provider "${name}" ${fault}.`, false);
  }

  async #attempt({ workspace, model, signal: cancel, ...prompt }: ModelCall, answerSchema?: object): Promise<Answer> {
    const resolved = this.#resolve(workspace, model);
    if (resolved === undefined) throw this.#unknownModel(workspace);
    const { provider, modelId } = resolved;
    const { timeoutSeconds } = provider.settings;
    const apiKey = this.#keyOf(provider);
    const timeout = new AbortController();
    const signal = AbortSignal.any(cancel ? [cancel, timeout.signal] : [timeout.signal]);

    return provider.slots.run(signal, async () => {
      const { attemptCall } = await import('./attempt.js');
      // Started only now: time spent waiting for a turn says nothing of the provider.
      const timer = setTimeout(() => {
        timeout.abort(new ModelError(`The provider "${provider.name}" gave no answer in ${timeoutSeconds} s.`, true));
      }, timeoutSeconds * 1000);
      try {
        return await attemptCall(provider, { ...prompt, modelId, apiKey, answerSchema, signal });
      } catch (error) {
        throw signal.aborted ? signal.reason : error;
      } finally {
        clearTimeout(timer);
      }
    });
  }
}
