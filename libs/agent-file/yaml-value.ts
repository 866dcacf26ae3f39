import { type Alias, isAlias, isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { isJsonObject } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { Fault } from './error.js';
import { OWN_KEYS } from './keys.js';
import { lineAt } from './text.js';
import { openParentheses } from './tool-list.js';
import { FALSE_SPACE, falseSpace, TOO_DEEP } from './yaml-document.js';

type Path = (string | number)[];

/** Where a configuration holds text, so that `model: 4.0` is not the number 4. */
const TEXT_FIELD = new RegExp(
  '^(?:name|title|description|instructions|model|(?:model|tools|gates|queues)/#|criteria/#/check/(?:text|pattern|tool)|' +
    '(?:criteria|files|skills|skills/#/files)/#/(?:text|name|file|description|instructions))$',
);

/** The text fields that hold sentences and not names, where a "#" may well be part of what was typed. */
const PROSE_FIELD = /(?:^|\/)(?:title|description|instructions|text|pattern)$/;

const NAME_FIELD = /^(?:tools|gates|queues)\/#$/;

function fieldAt(path: Path): string {
  return path.map((step) => (typeof step === 'number' ? '#' : /^[a-z]{1,12}$/.exec(step)?.[0])).join('/');
}

/** Under a key that Revline does not interpret, where `color: #ff0000` or `channel: #alerts` is a value. */
function isUnderKeptKey([key]: Path): boolean {
  return key === 'extra' || !OWN_KEYS.has(String(key));
}

function significantDigits(decimal: string): string {
  const digits = decimal.replace(/e.*/i, '').replace(/\D/g, '');
  return /[1-9](?:\d*[1-9])?/.exec(digits)?.[0] ?? '';
}

export function survivesAsNumber(typed: string, value: number): boolean {
  if (Number.isSafeInteger(value) && /^0[xo]/.test(typed)) return true;
  return Number.isFinite(value) && significantDigits(typed) === significantDigits(String(value));
}

function isPlain(node: unknown): node is Scalar.Parsed {
  return isScalar(node) && node.type === 'PLAIN';
}

/**
 * Turns parsed YAML into JSON, or names the line that JSON cannot hold. The library's own `toJS` rounds long
 * numbers, lets aliases form cycles, and finds repeated keys in quadratic time.
 */
export class YamlValue {
  private readonly anchors = new Map<string, Node>();
  private readonly targets = new Map<Alias, Node | undefined>();
  private readonly seen = new Set<Node>();
  private leastBytes = 0;

  constructor(
    protected readonly source: string,
    private readonly limit = { bytes: LIMITS.valueBytes, of: 'the configuration' },
  ) {}

  of(node: unknown, path: Path = []): unknown {
    if (isAlias(node)) return this.of(this.targetOf(node), path);
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return null;

    if (node.anchor && !this.seen.has(node)) {
      this.seen.add(node);
      this.anchors.set(node.anchor, node);
    }
    this.leastBytes += (isScalar(node) && node.source?.length) || 1;
    if (this.leastBytes > this.limit.bytes) {
      const limit = `${this.limit.bytes / 1024} KiB`;
      throw this.fault(node, `With any aliases expanded, ${this.limit.of} is larger than the limit of ${limit}.`);
    }
    if (isScalar(node)) return this.scalar(node, path);
    if (path.length >= LIMITS.valueDepth) throw this.fault(node, TOO_DEEP);
    return isMap(node) ? this.mapping(node, path) : this.list(node, path);
  }

  /** An alias means the anchor that last preceded it, even when it is expanded again after a later one. */
  private targetOf(alias: Alias): Node {
    if (!this.targets.has(alias)) this.targets.set(alias, this.anchors.get(alias.source));
    const target = this.targets.get(alias);
    if (!target) throw this.fault(alias, 'A value that starts with "*" is a YAML alias. If it is text, quote it.');
    return target;
  }

  protected scalar(node: Scalar, path: Path): unknown {
    const { value, source: typed = '' } = node;
    const field = fieldAt(path);
    if (isPlain(node) && (path.length === 0 || NAME_FIELD.test(field))) this.refuseFalseSpace(node);
    const holdsText = TEXT_FIELD.test(field);
    const mayHoldHash = holdsText ? PROSE_FIELD.test(field) : value === null && typed === '' && isUnderKeptKey(path);
    const tail = mayHoldHash && isPlain(node) ? this.hashTail(node) : '';
    if (tail) return (typed + tail).trim();
    if (value === null) return null;
    if (typeof value === 'string') {
      if (/\p{Surrogate}/u.test(value)) throw this.fault(node, 'An escape here gives half of a surrogate pair.');
      return value;
    }
    if (holdsText) return typed;
    if (typeof value === 'boolean') return value;
    // As numbers, the code 007 and the version 1.10 would come back as something else.
    if (/^0\d+$/.test(typed) || (path.at(-1) === 'version' && /^\d+\.\d*0$/.test(typed))) return typed;
    if (typeof value === 'number' && survivesAsNumber(typed, value)) return value;
    throw this.fault(node, `JSON cannot hold ${typed.slice(0, 40)} exactly. Quote it to keep it as text.`);
  }

  /** Indented with no-break spaces, `seconds` would be a key of its own and no longer a limit. */
  private refuseFalseSpace({ source, range }: Scalar.Parsed): void {
    const [character] = FALSE_SPACE.exec(source.slice(0, 1) + source.slice(-1)) ?? [];
    if (character) throw falseSpace(character, lineAt(this.source, range[0]));
  }

  /** What YAML would cut from the end of unquoted prose as a comment, such as the " #12" of "Fixes #12". */
  private hashTail(node: Scalar.Parsed): string {
    const [tail = '', afterHash] = /^[ \t]*#(\S)?[^\n]*/.exec(this.source.slice(node.range[1])) ?? [];
    if (tail === '' || afterHash !== undefined) return tail;
    if (node.value === null) return '';
    const advice = 'Quote the text to keep all of it, or put the comment on a line of its own.';
    throw new Fault(
      `It is not clear whether "# " starts a comment here. ${advice}`,
      lineAt(this.source, node.range[1]),
    );
  }

  private list(node: YAMLSeq, path: Path): unknown[] {
    const holdsTools = node.flow && path.length === 1 && (path[0] === 'tools' || path[0] === 'gates');
    const items: unknown[] = [];
    let open = 0;
    for (const [index, item] of node.items.entries()) {
      const value = this.of(item, [...path, index]);
      const previous = node.items[index - 1];
      // YAML cuts `[Bash(a, b)]` at the comma.
      const continues = open > 0 && isPlain(previous) && isPlain(item);
      items.push(continues ? String(items.pop()) + this.source.slice(previous.range[1], item.range[1]) : value);
      if (holdsTools) open = isPlain(item) ? Math.max(0, open + openParentheses(item.source)) : 0;
    }
    return items;
  }

  private mapping(node: YAMLMap, path: Path): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const merged: unknown[] = [];
    for (const pair of node.items) {
      if (isPlain(pair.key) && pair.key.source === '<<') {
        merged.push(this.of(pair.value, [...path, '<<']));
        continue;
      }
      const key = this.of(pair.key) as string;
      if (entries.has(key)) throw this.fault(pair.key as Node, `The key "${key}" is given twice. Keep one.`);
      entries.set(key, this.of(pair.value, [...path, key]));
    }
    for (const defaults of merged.flat()) {
      if (!isJsonObject(defaults)) throw this.fault(node, 'What "<<" merges must be keys with values.');
      for (const [key, value] of Object.entries(defaults)) if (!entries.has(key)) entries.set(key, value);
    }
    // Unlike assignment, this makes "__proto__" a key like any other.
    return Object.fromEntries(entries);
  }

  private fault(node: Node, message: string): Fault {
    return new Fault(message, lineAt(this.source, node.range?.[0] ?? 0));
  }
}
