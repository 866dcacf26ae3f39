import { LIMITS } from '#libs/configuration/limits';

/** Blots out these secrets in each usual spelling. */
export function blotter(secrets: string[]): (text: string) => string {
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
    ]);
  const longestFirst = [...new Set(spellings)].sort((left, right) => right.length - left.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
