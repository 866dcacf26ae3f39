import { LIMITS } from '#libs/configuration/limits';
import { scanForSecrets } from './scan.js';

const MARK = /\[redacted-secret[^\]\s]*\]/gi;

/** Revline's own tokens and webhook secrets. */
const OWN_SECRETS = /rv[lg]_[0-9a-f]{64}|whsec_[A-Za-z0-9+/]{24,}={0,2}/g;

/** A change holds a mark that does not stand for text of what it replaces. */
export class StrayMark extends Error {}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [change(key), mapTexts(inner, change)]));
}

/** A key stands with its value too, since some rules know a secret only by its label. */
function textsIn(value: unknown, label?: string): string[] {
  if (typeof value === 'string') return [label === undefined ? value : `${label}: ${value}`];
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => textsIn(item));
  return Object.entries(value).flatMap(([key, inner]) => [key, ...textsIn(inner, key)]);
}

/** Puts numbered marks in place of secrets, and can put the secrets back. One serves one conversation. */
export class Redactor {
  private readonly secrets = new Set<string>();
  private readonly marks = new Map<string, string>();

  constructor(known: readonly string[]) {
    for (const secret of known.filter(({ length }) => length >= LIMITS.shortestSecret)) {
      this.learn(secret);
      this.secrets.add(encodeURIComponent(secret));
    }
  }

  /** A copy of some JSON. Text that already looks like a mark gets one of its own, so that it comes back as it was. */
  async redact<Value>(value: Value): Promise<Value> {
    const text = textsIn(value).join('\n');
    // A tool's reply is often JSON inside a string, where an escape would hide what follows or precedes it.
    const unescaped = text.replaceAll('\\"', '"').replace(/\\[nrt]/g, '\n');
    for (const spelling of new Set([text, unescaped])) {
      const found = [...(await scanForSecrets(spelling)), ...(spelling.match(OWN_SECRETS) ?? [])];
      for (const secret of found) this.learn(secret);
    }
    for (const mark of text.match(MARK) ?? []) this.secrets.add(mark);
    return mapTexts(value, (each) => this.blot(each)) as Value;
  }

  /** Each mark becomes its secret again, provided that `original` held it: a change cannot move a secret. */
  restore(value: unknown, original: unknown): unknown {
    const held = textsIn(original);
    return mapTexts(value, (text) =>
      text.toWellFormed().replace(MARK, (mark) => {
        const [secret] = [...this.marks].find(([, given]) => given === mark) ?? [];
        if (secret === undefined || !held.some((each) => each.includes(secret))) throw new StrayMark(mark);
        return secret;
      }),
    );
  }

  /** Each line of a secret is one too, since a diff quotes a private key in part, and indented. */
  private learn(secret: string): void {
    const lines = secret.split('\n').map((line) => line.trim());
    for (const part of [secret, ...lines.filter(({ length }) => length >= LIMITS.shortestSecret)])
      this.secrets.add(part).add(JSON.stringify(part).slice(1, -1));
  }

  /** Secrets that overlap go under one mark. */
  private blot(text: string): string {
    const ranges: [number, number][] = [];
    for (const secret of this.secrets) {
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
        ranges.push([at, at + secret.length]);
    }
    const merged: [number, number][] = [];
    for (const [from, to] of ranges.sort(([left], [right]) => left - right)) {
      const last = merged.at(-1);
      if (last && from < last[1]) last[1] = Math.max(last[1], to);
      else merged.push([from, to]);
    }
    const parts = merged.map(
      ([from, to], index) => text.slice(merged[index - 1]?.[1] ?? 0, from) + this.markOf(text.slice(from, to)),
    );
    return parts.join('') + text.slice(merged.at(-1)?.[1] ?? 0);
  }

  private markOf(secret: string): string {
    const mark = this.marks.get(secret) ?? `[redacted-secret-${this.marks.size + 1}]`;
    this.marks.set(secret, mark);
    return mark;
  }
}
