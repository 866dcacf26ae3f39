// The Ed25519 keys of https://c2sp.org/signed-note.
import { createPrivateKey, createPublicKey, hash, type KeyObject } from 'node:crypto';

export const KEY_ID_BYTES = 4;
const KEY_BYTES = 32;
const ED25519 = 0x01;
/** The same kind of key, as a witness uses it: https://c2sp.org/tlog-cosignature. */
const COSIGNATURE = 0x04;
/** RFC 8410: what precedes the seed in a PKCS #8 key, the only form in which Node takes a bare seed. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** A note, key or checkpoint that is malformed or not signed. The message quotes nothing from an unverified note. */
export class NoteError extends Error {
  override readonly name = 'NoteError';
}

export interface Verifier {
  name: string;
  id: Buffer;
  publicKey: KeyObject;
  /** The text to publish: `name+id+key`. */
  verifierKey: string;
}

export interface Signer extends Verifier {
  privateKey: KeyObject;
}

export function isKeyName(name: string): boolean {
  return /^[^+\p{White_Space}\p{Cc}\p{Cs}]+$/u.test(name);
}

function verifierOf(name: string, key: Buffer, type = ED25519): Verifier {
  if (!isKeyName(name)) {
    throw new NoteError('A key name must not be empty, or hold a space, a "+" or a control character.');
  }
  const typedKey = Buffer.concat([Buffer.of(type), key]);
  const id = hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), typedKey]), 'buffer').subarray(0, KEY_ID_BYTES);
  return {
    name,
    id,
    publicKey: createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: key.toString('base64url') } }),
    verifierKey: `${name}+${id.toString('hex')}+${typedKey.toString('base64')}`,
  };
}

export function signerFromSeed(name: string, seed: Uint8Array): Signer {
  if (seed.length !== KEY_BYTES) throw new NoteError(`A seed has ${KEY_BYTES} bytes, but this one has ${seed.length}.`);
  const privateKey = createPrivateKey({ format: 'der', type: 'pkcs8', key: Buffer.concat([PKCS8_PREFIX, seed]) });
  return { ...verifierOf(name, bytesOf(createPublicKey(privateKey))), privateKey };
}

/** Reads a verifier key. Space around it, such as a file's last line end, is no part of it. */
export function parseVerifierKey(text: string): Verifier {
  return parseKey(text, ED25519);
}

export function parseWitnessKey(text: string): Verifier {
  return parseKey(text, COSIGNATURE);
}

/** The same public key, as it is known under another name. */
export function renamed({ publicKey }: Verifier, name: string): Verifier {
  return verifierOf(name, bytesOf(publicKey));
}

function bytesOf(publicKey: KeyObject): Buffer {
  return publicKey.export({ format: 'der', type: 'spki' }).subarray(-KEY_BYTES);
}

function parseKey(text: string, type: number): Verifier {
  const [, name, id, encoded] = /^([^+]*)\+([0-9a-f]{8})\+(.*)$/.exec(text.trim()) ?? [];
  if (name === undefined || encoded === undefined) {
    throw new NoteError('This is not a verifier key, which is one line of the form NAME+8 hex digits+base64.');
  }
  const typedKey = decodeBase64(encoded);
  if (type === COSIGNATURE && typedKey?.[0] === ED25519)
    throw new NoteError("This is a log's key. A witness's key is of type 0x04, and its base64 begins with B.");
  if (typedKey?.length !== 1 + KEY_BYTES || typedKey[0] !== type) {
    throw new NoteError('The verifier key does not end in an Ed25519 key in base64. Check that it was copied whole.');
  }
  const verifier = verifierOf(name, typedKey.subarray(1), type);
  if (verifier.id.toString('hex') !== id) {
    throw new NoteError("The verifier key's id does not match its name and key. Check that it was copied unchanged.");
  }
  return verifier;
}

/** Node's decoder skips what it does not know; this accepts only the one standard spelling of the bytes. */
export function decodeBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}
