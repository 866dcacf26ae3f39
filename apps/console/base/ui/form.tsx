import type { ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import { exactJson } from '#libs/configuration/json';
import { faultsIn } from '../api/problems.js';
import { useChange } from '../api/queries.js';
import { Button, type Tone } from './button.js';
import { FaultsContext } from './fields.js';
import { Failure } from './notice.js';

/** What a form's controls hold, by name. A field that was left empty is undefined. */
export class Entries {
  constructor(private readonly form: FormData) {}

  text(name: string): string | undefined {
    const value = this.form.get(name);
    return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : Number(text);
  }

  checked(name: string): boolean {
    return this.form.has(name);
  }

  /** JSON where it is that, and otherwise the text itself. */
  payload(name: string): unknown {
    const text = this.text(name);
    try {
      return text && exactJson(text);
    } catch (error) {
      if (!/^[{[]/.test(text ?? '')) return text;
      throw new Error(`The ${name} is not valid JSON: ${(error as Error).message}`, { cause: error });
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

export function Form<Result>(props: FormProps<Result>): ReactNode {
  const { submit, tone = 'primary', blocked, change, onDone, beside, children } = props;
  const { mutate, isPending, error } = useChange(change, onDone);
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        // React passes a dialog's events on to the form that it was opened from.
        event.stopPropagation();
        if (!isPending) mutate(new Entries(new FormData(event.currentTarget)));
      }}
    >
      <div className="form-body stack">
        <FaultsContext value={faultsIn(error)}>{children}</FaultsContext>
      </div>
      <div className="form-foot">
        {error && <Failure error={error} />}
        {beside}
        <Button type="submit" tone={tone} busy={isPending} disabled={blocked}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
