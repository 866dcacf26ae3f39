import { type ReactNode, useState } from 'react';
import { TextField } from './fields.js';

const TYPED = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/;
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const FIELDS = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' });

/** In the browser's zone, unless the text names one. */
function timeIn(text: string, day: 'start' | 'end'): string | undefined {
  const [, date, time = day === 'start' ? '00:00' : '23:59:59.999', zone = ''] = TYPED.exec(text.toUpperCase()) ?? [];
  const typed = new Date(`${date}T${time}${zone}`);
  // A browser reads 30 February as a day in March.
  return date && typed.toJSON() && new Date(date).toJSON()?.startsWith(date) ? typed.toISOString() : undefined;
}

interface TimeFieldProps {
  label: string;
  /** Which moment of its day a bare date means. */
  day: 'start' | 'end';
  value: string | undefined;
  onChange: (time: string | undefined) => void;
}

/** A time that is typed or pasted, and taken on Enter or on leaving the field. */
export function TimeField({ label, day, value, onChange }: TimeFieldProps): ReactNode {
  const [typed, setTyped] = useState<{ text: string; isUnreadable?: true }>();
  function take(): void {
    if (!typed) return;
    const text = typed.text.trim();
    const time = timeIn(text, day);
    if (text && !time) return setTyped({ ...typed, isUnreadable: true });
    setTyped(undefined);
    onChange(time);
  }
  const shown = value && Date.parse(value) ? FIELDS.format(new Date(value)) : value;
  return (
    <TextField
      label={`${label} (${ZONE})`}
      placeholder="2027-01-04 09:30"
      value={typed?.text ?? shown ?? ''}
      onChange={({ target }) => setTyped({ text: target.value })}
      onBlur={take}
      onKeyDown={({ key }) => key === 'Enter' && take()}
      aria-invalid={typed?.isUnreadable}
      hint={typed?.isUnreadable && 'Type a date such as 2027-01-04, with a time such as 09:30 if you like.'}
    />
  );
}
