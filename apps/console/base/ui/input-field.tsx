import { type ReactNode, useState } from 'react';
import { TextArea } from './fields.js';
import { Segments } from './segments.js';

interface InputFieldProps {
  label: string;
  /** What it holds at first. */
  initial?: unknown;
}

const KINDS = [
  ['text', 'Text'],
  ['json', 'JSON'],
] as const;

/** The input of a run. The person says whether it is text or JSON, and `Entries.input` reads it as that. */
export function InputField({ label, initial = null }: InputFieldProps): ReactNode {
  const isText = initial === null || typeof initial === 'string';
  const [kind, setKind] = useState<'text' | 'json'>(isText ? 'text' : 'json');
  const [text, setText] = useState(isText ? (initial ?? '') : JSON.stringify(initial, null, 2));
  const asText = /^\s*[{[]/.test(text)
    ? 'It is sent as text. Choose JSON if it is that.'
    : 'It is sent as you type it.';
  return (
    <div className="stack tight">
      <TextArea
        name="input"
        label={label}
        hint={kind === 'text' ? asText : 'It is sent as a JSON value.'}
        rows={5}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <input type="hidden" name="inputKind" value={kind} />
      <div className="row">
        <Segments label="Send it as" options={KINDS} value={kind} onChange={setKind} />
      </div>
    </div>
  );
}
