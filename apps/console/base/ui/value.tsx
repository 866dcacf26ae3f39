import { EyeOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSourceHidden } from '../api/session.js';
import { Button } from './button.js';
import { figure } from './words.js';

const SHOWN_AT_FIRST = 3000;

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

/** Any JSON, as text. With a `name`, it is the arguments of that tool. */
export function Value({ of, name }: { of: unknown; name?: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const text = asText(of);
  const cut = !whole && text.length > SHOWN_AT_FIRST;
  return (
    <>
      <pre className={typeof of === 'string' && name === undefined ? 'value prose' : 'value'}>
        {name && <b>{name} </b>}
        {cut ? `${text.slice(0, SHOWN_AT_FIRST)}…` : text}
      </pre>
      {cut && (
        <Button tone="quiet" onClick={() => setWhole(true)}>
          Show all {figure(text.length)} characters
        </Button>
      )}
    </>
  );
}

export const SOURCE_HIDDEN = "This server hides agents' source.";

/** In place of a criterion's text. */
export function NoText(): ReactNode {
  return <i className="muted">{useSourceHidden() ? 'Hidden' : 'Erased'}</i>;
}

/** Stands where text was erased, or is hidden. */
export function Withheld({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="withheld">
      <EyeOff /> {children}
    </p>
  );
}
