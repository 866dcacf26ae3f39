import { pacer } from '#libs/clock/pacing';

/** JSON in a string of JSON is common, as in a tool call's arguments. */
const DEEPEST_QUOTING = 4;
const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;
/** Each with its first byte, since UTF-16 may begin at an odd one. An exact search needs only the first. */
const DECODINGS = [
  ['utf8', 0],
  ['utf16le', 0],
  ['utf16le', 1],
] as const;

function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Through upper case, which joins "ß" with "ss" and both forms of sigma. */
function folded(text: string): string {
  return text.toLowerCase().toUpperCase();
}

/** Takes in every letter that a regular expression does not equate with its folded form, such as "ß". */
const IRREGULAR = /[ßİıŉǰ\u0390\u03b0ևẖ-ẞὐ-ῼﬀ-ﬗ]/g;

/** Finds the start of any form, in any case. */
function startsOf(forms: string[]): RegExp {
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;
  return new RegExp(forms.map((form) => Array.from(form, escaped).slice(0, 32).join('')).join('|'), 'iu');
}

/** Looks for one text, exactly but for how it is encoded, and for its case if that is to be ignored. */
export class TextFinder {
  /** Of all that it has looked through. */
  searchedLength = 0;
  private readonly forms: string[];
  /** Only where case is ignored. It spares the folding of most texts, which takes ten times as long. */
  private readonly caseless?: RegExp;

  constructor(sought: string, ignoreCase = false) {
    const text = ignoreCase ? folded(sought) : sought;
    const byLineEnd = [text, text.replace(/\r?\n/g, '\n'), text.replace(/\r?\n/g, '\r\n')];
    this.forms = [...new Set(byLineEnd.flatMap((form) => [form, form.normalize('NFC'), form.normalize('NFD')]))];
    if (ignoreCase) this.caseless = startsOf(this.forms);
  }

  isInValue(value: unknown): boolean {
    return this.isInText(unescaped(JSON.stringify(value)));
  }

  /** One pass over the largest file takes tens of milliseconds, so other requests are served between passes. */
  async isInFile(bytes: Buffer): Promise<boolean> {
    const pace = pacer();
    for (const [encoding, start] of DECODINGS.slice(0, this.caseless ? undefined : 1)) {
      for (const reading of this.readingsOf(bytes.toString(encoding, start))) {
        await pace();
        if (this.standsIn(reading)) return true;
        await pace();
      }
    }
    return !this.caseless && this.forms.some((form) => bytes.includes(Buffer.from(form, 'utf16le')));
  }

  isInText(text: string): boolean {
    for (const reading of this.readingsOf(text)) if (this.standsIn(reading)) return true;
    return false;
  }

  /** The text as it stands, and then with each layer of JSON's escapes undone. */
  private *readingsOf(text: string): Generator<string> {
    this.searchedLength += text.length;
    for (let depth = 0; ; depth++) {
      yield text;
      const inner = depth < DEEPEST_QUOTING ? unescaped(text) : text;
      if (inner.length === text.length) return;
      text = inner;
    }
  }

  private standsIn(text: string): boolean {
    if (this.caseless && !this.caseless.test(text.replace(IRREGULAR, folded))) return false;
    const within = this.caseless ? folded(text) : text;
    return this.forms.some((form) => within.includes(form));
  }
}
