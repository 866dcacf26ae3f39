import { type Document, isMap, isSeq, type Node, type Scalar, stringify, type YAMLSeq } from 'yaml';
import { Fault } from '#libs/agent-file/error';
import { lineAt } from '#libs/agent-file/text';
import { parseYaml } from '#libs/agent-file/yaml-document';
import { YamlValue } from '#libs/agent-file/yaml-value';
import { LIMITS } from '#libs/configuration/limits';
import { type Format, insert, insertLines, withLf } from './format.js';
import { listIn } from './json.js';

/** Where an example holds text, so that `zip: 01234` and `price: 1.10` stay as they were typed. */
const TEXT_FIELD =
  /^(?:examples\/)?\d+\/(?:name|run|expected|variables\/[^/]+|criteria\/\d+\/(?:check\/)?(?:text|pattern))$/;

class ExampleValues extends YamlValue {
  protected override scalar(node: Scalar, path: (string | number)[]): unknown {
    if (node.type !== 'PLAIN' || node.value === null) return super.scalar(node, path);
    const holdsText = TEXT_FIELD.test(path.join('/'));
    if (!holdsText && !(typeof node.value === 'string' && path.includes('input'))) return super.scalar(node, path);
    // YAML would cut "Refund order #1001" at the "#". A comment has a space after it.
    const [tail = ''] = /^[ \t]+#\S[^\n]*/.exec(this.source.slice(node.range![1])) ?? [];
    return node.source + tail.trimEnd();
  }
}

function parsed(source: string): { contents: Document.Parsed['contents']; list?: YAMLSeq<Node> } {
  const document = parseYaml(source);
  if (document instanceof Fault) {
    const hasTab = /^ *\t/.test(source.split('\n')[(document.line ?? 0) - 1] ?? '');
    throw hasTab ? new Fault('YAML is indented with spaces, and this line has a tab.', document.line) : document;
  }
  const { contents } = document;
  const list: unknown = isMap(contents) ? document.get('examples', true) : contents;
  return { contents, list: isSeq<Node>(list) ? list : undefined };
}

export const yaml: Format = {
  entries(text) {
    const source = withLf(text);
    const { contents, list } = parsed(source);
    const values = new ExampleValues(source, { bytes: LIMITS.trialBytes, of: 'the file' }).of(contents);
    return listIn(values).map((value, at) => ({ value, line: () => lineAt(source, list!.items[at]!.range![0]) }));
  },

  append(text, example) {
    const { contents, list } = parsed(text);
    const item = (indent: string): string => stringify([example], { lineWidth: 0 }).replace(/^(?=.)/gm, indent);
    if (!list) return insertLines(text, text.length, item(isMap(contents) ? '  ' : ''));
    const [start, end] = list.range!;
    if (!list.flow) return insertLines(text, end, item(/ *$/.exec(text.slice(0, start))![0]));
    const last = list.items.at(-1)?.range;
    return insert(text, last?.[1] ?? start + 1, `${last ? ', ' : ''}${JSON.stringify(example)}`);
  },
};
