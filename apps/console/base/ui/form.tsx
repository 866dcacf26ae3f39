import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Client } from '#libs/api/client';
import { exactJson } from '#libs/configuration/json';
import { explain, faultsIn, useUnmended } from '../api/problems.js';
import { Button, type Tone, usePress } from './button.js';
import { FaultsContext } from './fields.js';
import { Notice } from './notice.js';

/** What a form's controls hold, by name. A field that was left empty is undefined. */
export class Entries {
  constructor(
    private readonly form: FormData,
    private readonly opened: FormData,
  ) {}

  /** Those of the values whose control the person changed, so that a colleague's change to another stands. */
  changed<Values extends object>(values: Values): Partial<Values> {
    const changed = Object.entries(values).filter(([name]) => this.form.get(name) !== this.opened.get(name));
    return Object.fromEntries(changed) as Partial<Values>;
  }

  text(name: string): string | undefined {
    const value = this.form.get(name);
    return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : Number(text);
  }

  file(name: string): File | undefined {
    const value = this.form.get(name);
    return value instanceof File && value.name !== '' ? value : undefined;
  }

  checked(name: string): boolean {
    return this.form.has(name);
  }

  /** What the `VariableFields` hold, as it was typed. */
  variables(): Record<string, string> | undefined {
    const typed = [...this.form].filter(([name, value]) => name.startsWith('variables.') && value !== '');
    const values = typed.map(([name, value]) => [name.slice('variables.'.length), value as string] as const);
    return values.length > 0 ? Object.fromEntries(values) : undefined;
  }

  /** What an `InputField` holds. Text keeps even its spaces. */
  input(): unknown {
    const text = this.form.get('input') as string;
    if (this.form.get('inputKind') === 'text') return text || undefined;
    try {
      return this.text('input') && exactJson(text);
    } catch (error) {
      throw new Error(`The input is not valid JSON: ${(error as Error).message}`, { cause: error });
    }
  }
}

export interface FormProps<Result> {
  submit: string;
  tone?: Tone;
  /** Something that the form shows keeps it from being sent. */
  blocked?: boolean;
  change: (client: Client, entries: Entries) => Promise<Result>;
  onDone?: (result: Result) => void;
  /** More buttons, before the one that submits. */
  beside?: ReactNode;
  children?: ReactNode;
}

function labelsIn(form: HTMLFormElement): Record<string, string | undefined> {
  const controls = [...form.querySelectorAll<HTMLInputElement>('[name]')];
  return Object.fromEntries(controls.map(({ name, labels }) => [name, labels?.[0]?.textContent ?? undefined]));
}

export function Form<Result>(props: FormProps<Result>): ReactNode {
  const { submit, tone = 'primary', blocked, change, onDone, beside, children } = props;
  const { mutate, busy, error: failure } = usePress(change, onDone);
  const form = useRef<HTMLFormElement>(null);
  const [opened, setOpened] = useState(new FormData());
  const [values, setValues] = useState({});
  const [labels, setLabels] = useState({});
  const error = useUnmended(failure, values);
  useEffect(() => setOpened(new FormData(form.current!)), []);
  return (
    <form
      ref={form}
      className="form"
      onChange={({ currentTarget }) => setValues(Object.fromEntries(new FormData(currentTarget)))}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes a dialog's events on to the form that it was opened from.
        event.stopPropagation();
        if (busy) return;
        const sent = new FormData(event.currentTarget);
        setValues(Object.fromEntries(sent));
        setLabels(labelsIn(event.currentTarget));
        mutate(new Entries(sent, opened));
      }}
    >
      <div className="form-body stack">
        <FaultsContext value={faultsIn(error)}>{children}</FaultsContext>
      </div>
      <div className="form-foot">
        {error && <Notice tone="danger">{explain(error, labels)}</Notice>}
        {beside}
        <Button type="submit" tone={tone} busy={busy} disabled={blocked}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
