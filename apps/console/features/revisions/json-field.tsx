import { type ReactNode, useState } from 'react';
import { exactJson } from '#libs/configuration/json';
import { sameValue } from '#libs/configuration/normalise';
import { TextArea } from '../../base/ui/fields.js';

type Fields = Record<string, unknown>;

interface JsonFieldProps {
  name: string;
  label: string;
  value: Fields | undefined;
  readOnly: boolean;
  onChange: (value: Fields | undefined) => void;
}

function parsed(text: string): { value: unknown; fault?: string } {
  try {
    return { value: text.trim() === '' ? undefined : exactJson(text) };
  } catch (error) {
    return { value: text, fault: (error as Error).message };
  }
}

/** Text that is not JSON yet is passed on as text. So it is kept with the edits, and a save is refused at this field. */
export function JsonField({ value, onChange, ...field }: JsonFieldProps): ReactNode {
  const [typed, setTyped] = useState('');
  const written = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  const text = sameValue(parsed(typed).value, value) ? typed : written;
  return (
    <TextArea
      {...field}
      className="input mono"
      placeholder="{}"
      spellCheck={false}
      rows={Math.min(12, text.split('\n').length + 1)}
      hint={
        typeof value === 'string' && (
          <span className="ink-warning">This is not a JSON object yet. {parsed(value).fault}</span>
        )
      }
      value={text}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(parsed(target.value).value as Fields | undefined);
      }}
    />
  );
}
