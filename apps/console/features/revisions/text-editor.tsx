import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Annotation, type ChangeSpec, EditorState, Transaction } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { diffLines } from 'diff/lib/diff/line.js';
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';

const nonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')!.content;
const fromOutside = Annotation.define<true>();
const heading = Decoration.line({ class: 'cm-heading' });

const boldHeadings = EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const starts = [];
  for (let at = viewport.from; at <= viewport.to; at = doc.lineAt(at).to + 1)
    if (/^#+ /.test(doc.lineAt(at).text)) starts.push(heading.range(doc.lineAt(at).from));
  return Decoration.set(starts);
});

/** Only the lines that differ are replaced, so that the cursor stays where the person is typing. */
function changesBetween(before: string, after: string): ChangeSpec {
  const parts = diffLines(before, after, { maxEditLength: 200 });
  let at = 0;
  const changes = parts?.flatMap(({ value, added, removed }): ChangeSpec[] => {
    if (added) return [{ from: at, insert: value }];
    at += value.length;
    return removed ? [{ from: at - value.length, to: at }] : [];
  });
  return changes ?? { from: 0, to: before.length, insert: after };
}

export interface TextEditorProps {
  label: string;
  value: string;
  hint: string;
  /** Without it the text can be read and selected, but not changed. */
  onChange?: (value: string) => void;
}

/** Tab is left to the browser, so that the keyboard can pass through. */
export default function TextEditor({ label, value, hint, onChange }: TextEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;
  const current = useEffectEvent(() => value);
  const changed = useEffectEvent((text: string) => onChange?.(text));

  useEffect(() => {
    const extensions = [
      EditorView.cspNonce.of(nonce),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      EditorView.scrollMargins.of(() => ({ top: 60, bottom: 90 })),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) changed(state.doc.toString());
      }),
      EditorState.readOnly.of(readOnly),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      lineNumbers(),
      placeholder(hint),
      boldHeadings,
    ];
    const made = (view.current = new EditorView({ parent: parent.current!, doc: current(), extensions }));
    return () => made.destroy();
  }, [label, hint, readOnly]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (!state || state.toText(value).eq(state.doc)) return;
    view.current?.dispatch({
      changes: changesBetween(state.doc.toString(), state.toText(value).toString()),
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  return <div ref={parent} />;
}
