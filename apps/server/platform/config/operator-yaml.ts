import { readFileSync } from 'node:fs';
import { type Document, isPair, isScalar, parseDocument, type Scalar, visit } from 'yaml';
import { Fault } from '#libs/agent-file/error';
import { lineAt, utf8Of } from '#libs/agent-file/text';
import { explain, FALSE_SPACE, falseSpace } from '#libs/agent-file/yaml-document';
import { survivesAsNumber } from '#libs/agent-file/yaml-value';

/** What is handed to a connector or the identity provider is text, so that `007`, `1.10` and a long id reach it as they were typed. */
const HANDED_ON = /^signIn\/|^connectors\/[^/]+\/(?:args|env|headers|oauth)(?:\/|$)/;

/** The operator's file as plain values. No message quotes the file, which may hold a password. */
export function readOperatorYaml(path: string): unknown {
  try {
    return valuesOf(utf8Of(readFileSync(path)));
  } catch (error) {
    if (error instanceof Fault) throw error.in(path);
    throw new Error(`${path} cannot be read: ${(error as Error).message}`, { cause: error });
  }
}

function valuesOf(source: string): unknown {
  const refuse = (pattern: RegExp, message: string): void => {
    if (pattern.test(source)) throw new Fault(message, lineAt(source, source.search(pattern)));
  };
  // Past a comment, YAML would read none of what follows.
  refuse(/\r(?!\s*(?:\n|$))/, 'A line ends in a bare carriage return (CR). Save the file with LF or CRLF line ends.');
  refuse(/^(?:```|~~~)/m, 'This line is a code fence. Remove it, and keep only the YAML inside.');

  const document = parseDocument(source, { prettyErrors: false });
  readUnquoted(document, source);
  const [error] = document.errors;
  if (error) throw explain(error, source);
  const values = document.toJS() as { signIn?: unknown } | null;
  // The order of the groups under `signIn` counts, and only a Map keeps it.
  const signIn = values?.signIn && (document.toJS({ mapAsMap: true }) as Map<string, unknown>).get('signIn');
  return signIn instanceof Map ? { ...values, signIn: Object.fromEntries(signIn) as unknown } : values;
}

function readUnquoted(document: Document, source: string): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      if (node.type !== 'PLAIN') return;
      const { source: typed, range, value } = node as Scalar.Parsed;
      const space = FALSE_SPACE.exec(source.slice(range[0], range[1]));
      if (space) throw falseSpace(space[0], lineAt(source, range[0] + space.index));
      if (/^[“”‘’„]/.test(typed)) {
        throw new Fault(
          'A value is in curly quotes, which YAML takes for text. Use " or none.',
          lineAt(source, range[0]),
        );
      }
      if (value === null) return;
      const keys = ancestors.filter(isPair).map(({ key }) => (isScalar(key) ? key.source : ''));
      if (HANDED_ON.test(keys.join('/'))) node.value = typed;
      else if (typeof value === 'number' && !survivesAsNumber(typed, value)) {
        throw new Fault('This number cannot be kept exactly. If it is text, quote it.', lineAt(source, range[0]));
      }
    },
  });
}
