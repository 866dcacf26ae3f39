import { createHmac, createSecretKey, hkdfSync, type KeyObject, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';

/** The labels are part of the stored format: changing one changes every hash made with it. */
export type KeyUse =
  | 'fingerprint'
  | 'checkpoint'
  | 'catalog'
  | 'credential'
  | 'gateway'
  | 'node'
  | 'tool-call'
  | 'configuration'
  | 'criterion'
  | 'verdict'
  | 'examples'
  | 'file'
  | 'commit'
  | 'request'
  | 'webhook'
  | 'delivery'
  | 'address'
  | 'label'
  | 'identity'
  | 'sign-in'
  | 'token'
  | 'token-hash'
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
