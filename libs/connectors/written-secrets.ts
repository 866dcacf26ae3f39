import type { ConnectorSettings } from './settings.js';

const SECRET_NAME = /auth|cookie|credential|key|pass|secret|token/i;
/** Stricter, since a flag such as --key-file or --max-tokens is common, and its value may well stand in a reply. */
const SECRET_FLAG =
  /(?:auth|authorization|bearer|cookie|credentials?|key|pass|passphrase|passwd|password|\bpat|pwd|secret|token)$/i;
/** Such a value looks random, and yet replies need it. */
const IDENTIFIER_NAME = /(?:ids?|ref|account|project|tenant|channel|model|version|commit|host|bucket|database)$/i;
const SHORTEST_TOKEN = 12;
/** What rules for passwords ask for. It is a token from 8 characters on. */
const MIXED = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8}/;
const FLAG = /^--?[a-z][\w.-]*$/i;
const PATH = /^(?:\.{1,2}\/|~\/|[a-z]:[\\/]|\/[a-z]{2,12}(?:\/|$))/i;
/** Such as "server", "MyDatabase", "UTC" or "python3". */
const WORD = /^(?:[A-Z]{0,15}|[A-Z]?[a-z]{0,15}(?:[A-Z][a-z]{2,15})*)\d{0,4}$/;
const TOKEN_PREFIX = /^(?:[rs]k|xox[a-z]|gh[pousr]|glpat|github_pat)[-_]\S{8}/;

/** The secrets that stand in the operator's file itself. */
export function secretsWrittenIn(settings: ConnectorSettings): string[] {
  const named = Object.entries('url' in settings ? settings.headers : settings.env);
  return [
    ...named.flatMap(([name, value]) => secretsIn(value, SECRET_NAME.test(name) || TOKEN_PREFIX.test(value))),
    ...('url' in settings ? secretsInAddress(settings.url) : settings.args.flatMap(secretsInArgument)),
  ];
}

/** `--token X`, `--token=X`, `-e TOKEN=X`, `--header "Authorization: X"`, `{"token": "X"}`, or X by itself. */
function secretsInArgument(text: string, index: number, args: string[]): string[] {
  const before = args[index - 1] ?? '';
  const pairs = [
    [text, FLAG.test(before) && !FLAG.test(text) ? before : '', text],
    ...text.matchAll(/^(?:--[\w-]+=)?([\w.-]{2,})(?:=|:(?!\/\/) ?)(.+)$/gs),
    ...text.matchAll(/^(--[\w-]+)=(.+)$/gs),
    ...text.matchAll(/"([\w.-]+)"\s*:\s*"([^"]+)"/g),
    ...text.matchAll(/(--[\w-]+)[ =]([^\s'"]+)/g),
  ];
  return pairs.flatMap(([, name = '', value = '']) => {
    const isSecret = SECRET_FLAG.test(name) ? !PATH.test(value) : !IDENTIFIER_NAME.test(name) && looksLikeToken(value);
    return secretsIn(value, isSecret);
  });
}

function secretsIn(value: string, isSecret: boolean): string[] {
  const bare = value.replace(/^(Basic|Bearer) /, '');
  return [...(isSecret || bare !== value ? [value, bare] : []), ...secretsInAddress(value)];
}

/** One long run of characters that is no flag, path, address, file, number, variable's name or string of words. */
function looksLikeToken(text: string): boolean {
  if ((text.length < SHORTEST_TOKEN && !MIXED.test(text)) || PATH.test(text)) return false;
  if (/^[@{[-]|\s|:\/\/|\.[a-z]{2,6}$|^[A-Z_]+$|^\d+$|^[A-Z_]+=[^=]/.test(text)) return false;
  const isWords = text.split(/[-_./@=,:]/).every((part) => WORD.test(part));
  return !isWords || TOKEN_PREFIX.test(text) || /secret|passw|token/i.test(text);
}

/** A password goes with its user, since alone it may be a common word. Some services put their key in the path. */
function secretsInAddress(text: string): string[] {
  const login = /:\/\/([^\s/:@]*:[^\s/]+)@/.exec(text)?.slice(1) ?? [];
  const path = /https?:\/\/[^\s/]+([^\s?#]*)/.exec(text)?.[1]?.split('/').filter(looksLikeToken) ?? [];
  const query = [...text.matchAll(/[?&]([^\s=&]+)=([^\s&#]+)/g)].filter(([, name = '']) => SECRET_NAME.test(name));
  // As written too: decoding turns the "+" of a pasted base64 key into a space.
  return [
    ...login,
    ...path,
    ...query.flatMap(([pair, , value = '']) => [value, ...new URLSearchParams(pair).values()]),
  ];
}
