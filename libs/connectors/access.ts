import { LIMITS } from '#libs/configuration/limits';
import { blotter } from '#libs/redaction/blotter';
import { ConnectorError } from './connector-error.js';
import type { OAuthClient } from './oauth.js';
import type { ConnectorSettings } from './settings.js';
import { secretsWrittenIn } from './written-secrets.js';

/** What a session presents to its connector. */
export interface Access {
  /** A command's environment, or the headers of each request. */
  values: Record<string, string>;
  /** Gives the bearer token of each request. */
  oauth?: OAuthClient;
  /** A copy of some JSON in which the secrets among those are blotted out. */
  redact: <Value>(value: Value) => Value;
}

export function accessTo(
  settings: ConnectorSettings,
  env: NodeJS.ProcessEnv,
  credential: string | undefined,
  oauth?: OAuthClient,
): Access {
  const values = { ...('url' in settings ? settings.headers : settings.env) };
  const secrets = secretsWrittenIn(settings);
  const add = (name: string, secret: string, prefix = ''): void => {
    values[name] = prefix + secret;
    secrets.push(secret);
  };
  if ('url' in settings) {
    const { tokenEnv, memberCredential } = settings;
    if (tokenEnv !== undefined) add('authorization', required(env, tokenEnv, 'tokenEnv'), 'Bearer ');
    if (memberCredential && credential) add(memberCredential.header, credential, memberCredential.prefix);
  } else {
    for (const name of settings.secretEnv) add(name, required(env, name, 'secretEnv'));
    if (settings.memberCredential && credential) add(settings.memberCredential.env, credential);
  }
  const blot = blotter(secrets);
  return {
    values,
    // A member's credential in that header takes the token's place.
    oauth: 'authorization' in values ? undefined : oauth,
    redact: (value) => redacted(value, oauth ? blotter([...secrets, ...oauth.secrets()]) : blot) as typeof value,
  };
}

/** The variable goes unnamed, in case the secret itself was pasted in place of its name. */
export function required(env: NodeJS.ProcessEnv, name: string, key: string): string {
  const value = env[name]?.trim();
  if (!value) throw new ConnectorError(`needs an environment variable that its ${key} names, which is not set`);
  return value;
}

/** What the log cannot keep goes in the same pass: lone surrogates, infinite numbers and endless nesting. */
function redacted(value: unknown, blot: (text: string) => string, depth = 0): unknown {
  if (typeof value === 'string') return blot(value.toWellFormed());
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value !== 'object' || value === null) return value;
  if (depth === LIMITS.valueDepth)
    throw new ConnectorError(`sent a reply nested deeper than the limit of ${LIMITS.valueDepth} levels`, true);
  const inside = (inner: unknown): unknown => redacted(inner, blot, depth + 1);
  if (Array.isArray(value)) return value.map(inside);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [inside(key), inside(inner)]));
}
