import { createHmac, createSecretKey, hkdfSync, type KeyObject, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';

/** The labels are part of the stored format: changing one changes every hash made with it. */
export type KeyUse =
  /** Hashes the empty text, for `LogStarted`. */
  | 'fingerprint'
  /** Hashes the log's id. That is the seed of its Ed25519 key. */
  | 'checkpoint'
  /** Hashes the RFC 8785 text of a connector's tool definitions. */
  | 'catalog'
  /** Encrypts members' credentials and senders' webhook secrets. */
  | 'credential'
  /** Makes a run's gateway token. */
  | 'gateway'
  /** Hashes a node's host name, a space and its data folder. The first 16 digits are kept. */
  | 'node'
  /** Hashes the RFC 8785 text of `[tool, arguments]`, and for a call's `key` that hash, a space and the caller's id. */
  | 'tool-call'
  /** Hashes the RFC 8785 text of a configuration's normal form. */
  | 'configuration'
  /** Hashes the RFC 8785 text of a criterion's `{text, check}`. The first 16 digits are its id. */
  | 'criterion'
  /** Hashes the reason of a posted verdict, or a score's comment. */
  | 'verdict'
  /** Hashes the RFC 8785 text of a trial's examples. */
  | 'examples'
  /** Hashes a file's bytes. That is its id. */
  | 'file'
  /** Hashes an imported commit's id. */
  | 'commit'
  /** Hashes a member's `Idempotency-Key`, and the request that it came with. */
  | 'request'
  /** Makes a webhook's secret. */
  | 'webhook'
  /** Hashes a webhook delivery's id, and all that it signs where that leaves out the id. */
  | 'delivery'
  /** Hashes the e-mail address of a subscription, or for an agent's alerts. */
  | 'address'
  /** Hashes a kind, such as `user`, a space and a run's label of that kind. The first 32 digits are kept, or 16 for a `tool`. */
  | 'label'
  /** Hashes an issuer, and for a person the issuer, a space and their subject. */
  | 'identity'
  /** Protects a sign-in that is under way. */
  | 'sign-in'
  /** Makes a member's token. */
  | 'token'
  /** Hashes a token, or a session's secret. */
  | 'token-hash'
  /** Makes a run's lease. */
  | 'lease';

const REMEMBERED_TOKEN_BYTES = 32 * 1024;

/** A workspace's keys, one for each use, all derived from the deployment's. */
export class Keys {
  private readonly derived = new Map<KeyUse, KeyObject>();
  private readonly tokenHashes = new LRUCache<string, string>({
    maxSize: REMEMBERED_TOKEN_BYTES,
    sizeCalculation: (hash, token) => hash.length + token.length,
  });

  constructor(
    private readonly deploymentKey: string,
    readonly workspace: string,
  ) {}

  derive(use: KeyUse): Buffer {
    return Buffer.from(hkdfSync('sha256', this.deploymentKey, this.workspace, `revline/${use}`, 32));
  }

  /** HMAC-SHA-256 in hex. Without the key, nobody can confirm a guess at the text. */
  readonly digest = (use: KeyUse, data: string | Uint8Array): string => {
    let key = this.derived.get(use);
    if (!key) this.derived.set(use, (key = createSecretKey(this.derive(use))));
    return createHmac('sha256', key).update(data).digest('hex');
  };

  /** Every request asks for one, so the latest are remembered. */
  tokenHash(token: string): string {
    let hash = this.tokenHashes.get(token);
    if (hash === undefined) this.tokenHashes.set(token, (hash = this.digest('token-hash', token)));
    return hash;
  }

  /** Secrets follow from the id of the command that made them, so a repeat of it can return them. */
  token(command: string): string {
    return `rvl_${this.digest('token', command)}`;
  }

  webhookSecret(command: string): string {
    return `whsec_${Buffer.from(this.digest('webhook', command), 'hex').toString('base64')}`;
  }

  lease(command: string): string {
    return this.digest('lease', command);
  }

  gatewayToken(command: string): string {
    return `rvg_${this.digest('gateway', command)}`;
  }
}

export function isSameSecret(given: string, expected: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(expected)];
  return left.length === right.length && timingSafeEqual(left, right);
}
