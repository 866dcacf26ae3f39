import { Composer, type CST, type Document, type ErrorCode, Lexer, Parser, type YAMLError } from 'yaml';
import { LIMITS } from '#libs/configuration/limits';
import { Fault } from './error.js';
import { lineAt } from './text.js';

export const TOO_DEEP = `This is nested deeper than the limit of ${LIMITS.valueDepth} levels.`;

/** In place of the library's messages that speak to a programmer. */
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a value that holds ": " must be quoted, and the keys of one level indented alike',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a space after the colon',
  NON_STRING_KEY: 'a key must be text. Quote a value that starts with "{{"',
  TAG_RESOLVE_FAILED: 'a value that starts with "!" is a tag, which JSON cannot hold. If it is text, quote it',
};

/** The composer recurses, and running out of stack inside it can abort the process, so depth is checked first. */
function* tokensOf(source: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * LIMITS.valueDepth) throw new Fault(TOO_DEEP, lineAt(source, parser.offset));
  }
  yield* parser.end();
}

/** What a page or a word processor puts in place of a space, and YAML takes for a letter. */
export const FALSE_SPACE = /(?! )[\p{Zs}\u200b\u2060\ufeff]/u;

export function falseSpace(character: string, line: number): Fault {
  const kind = character === '\u00a0' ? 'a no-break space' : 'an invisible character';
  const advice = 'Type a plain space in its place, or quote the text.';
  return new Fault(
    `The line holds ${kind} (${codeOf(character)}), which YAML does not take for a space. ${advice}`,
    line,
  );
}

function codeOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

export function explain(error: YAMLError, source: string): Fault {
  const line = lineAt(source, Math.min(error.pos[0], source.trimEnd().length));
  const unseen = /(?![\t ])[\p{Cc}\p{Cf}\p{Zs}]/u.exec(source.split('\n')[line - 1] ?? '')?.[0];
  const code = unseen && codeOf(unseen);
  const hint = code ? ` The line holds the invisible character ${code}, which YAML does not take for a space.` : '';
  return new Fault(`The YAML is not valid: ${EXPLANATIONS[error.code] ?? error.message}.${hint}`, line);
}

/** The one document in a source, or the first fault in its syntax. Repeated keys are left to the caller. */
export function parseYaml(source: string): Document.Parsed | Fault {
  const composer = new Composer({ resolveKnownTags: false, stringKeys: true, uniqueKeys: false });
  try {
    const [first, second] = composer.compose(tokensOf(source), true, source.length);
    const document = first as Document.Parsed;
    const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (error) return explain(error, source);
    if (!second) return document;
    const message = 'A second YAML document starts here. A file with front matter needs a name that ends in .md.';
    return new Fault(message, lineAt(source, second.range[0]));
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}
