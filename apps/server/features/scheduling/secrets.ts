import { sealed } from '#libs/domain/kernel/sealed';
import type { Secret } from '#libs/domain/scheduling/trigger-state';
import type { OwnSecret } from '#libs/domain/scheduling/triggers';
import { decrypt, encrypt } from '#libs/keys/encryption';
import type { Keys } from '#libs/keys/keys';
import type { ContentReader } from '../../platform/content/content-reader.js';

export function ownSecret(keys: Keys, text: string | undefined): OwnSecret | undefined {
  if (text === undefined) return undefined;
  return { text, encryptFor: (trigger) => encrypt(keys.derive('credential'), `trigger/${trigger}`, text) };
}

/** Undefined once it has been erased. */
export async function revealSecret(
  { keys, content }: { keys: Keys; content: ContentReader },
  trigger: string,
  { command, encrypted }: Secret,
): Promise<string | undefined> {
  if (encrypted === undefined) return keys.webhookSecret(command);
  const text = await content.openWhole<string | null>(sealed<string>(encrypted));
  return text === null ? undefined : decrypt(keys.derive('credential'), `trigger/${trigger}`, text);
}
