/** JSON in a string of JSON is common, as in a tool call's arguments. */
const DEEPEST_QUOTING = 4;
const ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;

function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** Looks for one text, exactly but for how it is encoded. */
export class TextFinder {
  private readonly forms: string[];

  constructor(text: string) {
    const byLineEnd = [text, text.replace(/\r?\n/g, '\n'), text.replace(/\r?\n/g, '\r\n')];
    this.forms = [...new Set(byLineEnd.flatMap((form) => [form, form.normalize('NFC'), form.normalize('NFD')]))];
  }

  isInValue(value: unknown): boolean {
    return this.isInText(unescaped(JSON.stringify(value)));
  }

  isInFile(bytes: Buffer): boolean {
    return this.isInText(bytes.toString()) || this.forms.some((form) => bytes.includes(Buffer.from(form, 'utf16le')));
  }

  isInText(text: string): boolean {
    for (let depth = 0; depth <= DEEPEST_QUOTING; depth++, text = unescaped(text)) {
      if (this.forms.some((form) => text.includes(form))) return true;
      if (!text.includes('\\')) break;
    }
    return false;
  }
}
