import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import type { Fault } from '#libs/configuration/faults';

/** The faults of the last refusal. Each field shows those at or under its `name`. */
export const FaultsContext = createContext<Fault[]>([]);

export function isUnder(path: string, name: string): boolean {
  return path === name || path.startsWith(`${name}.`) || path.startsWith(`${name}[`);
}

export function useFaults(name: string | undefined): Fault[] {
  return use(FaultsContext).filter(({ path }) => name !== undefined && isUnder(path, name));
}

export function Faults({ faults, id }: { faults: Fault[]; id?: string }): ReactNode {
  return faults.length === 0 ? null : (
    <ul id={id} className="faults">
      {faults.map(({ message }, index) => (
        <li key={index}>{message}</li>
      ))}
    </ul>
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
  name?: string;
}

interface ControlProps {
  id: string;
  name: string | undefined;
  className: string;
  'aria-describedby': string;
  'aria-invalid': true | undefined;
}

function Field({ label, hint, name, control }: Labelled & { control: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  const faults = useFaults(name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({
        id,
        name,
        className: 'input',
        'aria-describedby': `${id}-faults ${id}-hint`,
        'aria-invalid': faults.length > 0 || undefined,
      })}
      <Faults id={`${id}-faults`} faults={faults} />
      {hint && (
        <p id={`${id}-hint`} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, name, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  return <Field {...{ label, hint, name }} control={(props) => <input autoComplete="off" {...props} {...rest} />} />;
}

export function TextArea({ label, hint, name, ...rest }: Labelled & ComponentProps<'textarea'>): ReactNode {
  return <Field {...{ label, hint, name }} control={(props) => <textarea rows={3} {...props} {...rest} />} />;
}

export function Select({ label, hint, name, ...rest }: Labelled & ComponentProps<'select'>): ReactNode {
  return <Field {...{ label, hint, name }} control={(props) => <select {...props} {...rest} />} />;
}

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  const id = useId();
  return (
    <div className="checkbox">
      <input id={id} type="checkbox" aria-describedby={hint ? `${id}-hint` : undefined} {...rest} />
      <label htmlFor={id}>{label}</label>
      {hint && (
        <p id={`${id}-hint`} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
