import { LIMITS } from '#libs/configuration/limits';
import { ModelError } from './model-error.js';

export interface Received {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Fails only with a ModelError. */
export async function exchange(provider: string, ...[url, init]: Parameters<typeof fetch>): Promise<Received> {
  try {
    // A redirect would carry the prompt, and Anthropic's key header, to an address that the operator did not name.
    const response = await fetch(url, { ...init, redirect: 'manual' });
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await boundedText(provider, response),
    };
  } catch (error) {
    throw error instanceof ModelError ? error : unreachable(provider, error);
  }
}

async function boundedText(provider: string, { body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  // Leaving the loop closes the connection.
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > LIMITS.modelReplyBytes) {
      const limit = `${LIMITS.modelReplyBytes / 2 ** 20} MiB`;
      throw new ModelError(`The reply of the provider "${provider}" is longer than the limit of ${limit}.`, false);
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function unreachable(provider: string, error: unknown): ModelError {
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  const detail = typeof code === 'string' && /^[A-Z_]+$/.test(code) ? ` (${code})` : '';
  return new ModelError(`The provider "${provider}" could not be reached${detail}.`, true);
}
