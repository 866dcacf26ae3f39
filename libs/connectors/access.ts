import { LIMITS } from '#libs/configuration/limits';
import { ConnectorError } from './connector-error.js';
import type { ConnectorSettings } from './settings.js';

const SECRET_NAME = /auth|cookie|credential|key|pass|secret|token/i;

/** What a session presents to its connector. */
export interface Access {
  /** A command's environment, or the headers of each request. */
  values: Record<string, string>;
  /** A copy of some JSON in which the secrets among those values are blotted out. */
  redact: <Value>(value: Value) => Value;
}

/** Of the headers or the environment that the operator's file spells out. */
function secretsAmong(values: Record<string, string>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    SECRET_NAME.test(name) ? [value, value.replace(/^(Basic|Bearer) /, '')] : [],
  );
}

export function accessTo(settings: ConnectorSettings, env: NodeJS.ProcessEnv, credential: string | undefined): Access {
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
  return { values, redact: redactor(secrets) };
}

/** Those that stand in the operator's file itself. */
export function secretsWrittenIn(settings: ConnectorSettings): string[] {
  const [values, addresses] = 'url' in settings ? [settings.headers, [settings.url]] : [settings.env, settings.args];
  return [...secretsAmong(values), ...[...Object.values(values), ...addresses].flatMap(secretsInAddress)];
}

/** A password goes with its user, since alone it may be a common word. */
function secretsInAddress(text: string): string[] {
  const login = /:\/\/([^\s/:@]*:[^\s/]+)@/.exec(text)?.slice(1) ?? [];
  const query = [...text.matchAll(/[?&]([^\s=&]+)=([^\s&#]+)/g)].filter(([, name = '']) => SECRET_NAME.test(name));
  // As written too: decoding turns the "+" of a pasted base64 key into a space.
  return [...login, ...query.flatMap(([pair, , value = '']) => [value, ...new URLSearchParams(pair).values()])];
}

/** The variable goes unnamed, in case the secret itself was pasted in place of its name. */
function required(env: NodeJS.ProcessEnv, name: string, key: string): string {
  const value = env[name]?.trim();
  if (!value) throw new ConnectorError(`needs an environment variable that its ${key} names, which is not set`);
  return value;
}

function redactor(secrets: string[]): Access['redact'] {
  const spellings = secrets
    // Standard error is heard a line at a time, so each line of a private key is a secret too.
    .flatMap((secret) => [...new Set([secret, ...secret.split(/\r?\n/)])])
    // A shorter value is taken for a flag, which would be found in any text.
    .filter(({ length }) => length >= LIMITS.shortestSecret)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      encodeURIComponent(secret),
      Buffer.from(secret).toString('base64'),
    ])
    .sort((left, right) => right.length - left.length);
  // What the log cannot keep goes in the same pass: lone surrogates, infinite numbers and endless nesting.
  const clean = (text: string): string =>
    spellings.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text.toWellFormed());
  const redact = (value: unknown, depth = 0): unknown => {
    if (typeof value === 'string') return clean(value);
    if (typeof value === 'number') return Number.isFinite(value) ? value : null;
    if (typeof value !== 'object' || value === null) return value;
    if (depth === LIMITS.valueDepth)
      throw new ConnectorError(`sent a reply nested deeper than the limit of ${LIMITS.valueDepth} levels`, true);
    if (Array.isArray(value)) return value.map((inner) => redact(inner, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [clean(key), redact(inner, depth + 1)]));
  };
  return redact as Access['redact'];
}
