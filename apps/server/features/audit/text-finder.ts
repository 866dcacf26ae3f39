/** JSON in a string of JSON is common, as in a tool call's arguments. */
const DEEPEST_QUOTING = 4;
const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;

function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Looks for one text, exactly but for how it is encoded, and for its case if that is to be ignored. */
export class TextFinder {
  private readonly forms: string[];

  constructor(
    sought: string,
    private readonly ignoreCase = false,
  ) {
    const text = this.folded(sought);
    const byLineEnd = [text, text.replace(/\r?\n/g, '\n'), text.replace(/\r?\n/g, '\r\n')];
    this.forms = [...new Set(byLineEnd.flatMap((form) => [form, form.normalize('NFC'), form.normalize('NFD')]))];
  }

  isInValue(value: unknown): boolean {
    return this.isInText(unescaped(JSON.stringify(value)));
  }

  isInFile(bytes: Buffer): boolean {
    if (this.isInText(bytes.toString())) return true;
    // UTF-16 may begin at an odd byte.
    if (this.ignoreCase) return [0, 1].some((start) => this.isInText(bytes.toString('utf16le', start)));
    return this.forms.some((form) => bytes.includes(Buffer.from(form, 'utf16le')));
  }

  isInText(text: string): boolean {
    for (let depth = 0; depth <= DEEPEST_QUOTING; depth++, text = unescaped(text)) {
      const within = this.folded(text);
      if (this.forms.some((form) => within.includes(form))) return true;
      if (!text.includes('\\')) break;
    }
    return false;
  }

  /** Through upper case, which joins "ß" with "ss" and both forms of sigma. */
  private folded(text: string): string {
    return this.ignoreCase ? text.toLowerCase().toUpperCase() : text;
  }
}
