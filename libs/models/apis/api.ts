import type { LanguageModelV3, LanguageModelV3GenerateResult, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { isJsonObject } from '#libs/configuration/json';
import type { ModelParameters } from '#libs/configuration/schema';

/** The key and the address are always given: left undefined, a package would read them from the environment. */
export interface Connection {
  apiKey: string;
  baseURL: string;
  fetch: typeof fetch;
}

/** A reply, with what its package drops or rounds put back. */
export interface Reply {
  content: LanguageModelV3GenerateResult['content'];
  /** Why it ended, in the provider's own word. */
  reason: string | undefined;
  /** What must go back with the message as a whole. */
  providerOptions?: SharedV3ProviderOptions;
}

/** What is particular to one wire format. */
export interface Api {
  defaultBaseUrl?: string;
  model(modelId: string, connection: Connection): LanguageModelV3;
  /** With the parameters that its package takes only here. */
  providerOptions(parameters: ModelParameters): SharedV3ProviderOptions;
  toolOptions?: { strict: false };
  /** Makes a reply's text fit the package's check of its form. */
  repair?(body: string): string;
  /** `body` is the reply's own text, whose form the package has checked. */
  read(result: LanguageModelV3GenerateResult, body: string): Reply;
  /** For an API that takes a call's arguments back as an object, and not as their text. */
  parsesArguments?: true;
}

/** A value's JSON text, from two readings of it: `rounded` knows what was a number, and `kept` has its digits. */
export function asWritten(rounded: unknown, kept: unknown): string {
  if (typeof rounded === 'number') return String(kept);
  const inner = ([key, value]: [string, unknown]): string => asWritten(value, (kept as Record<string, unknown>)[key]);
  if (Array.isArray(rounded)) return `[${Object.entries(rounded).map(inner).join()}]`;
  if (!isJsonObject(rounded)) return JSON.stringify(rounded ?? null);
  const fields = Object.entries(rounded).map((field) => `${JSON.stringify(field[0])}:${inner(field)}`);
  return `{${fields.join()}}`;
}
