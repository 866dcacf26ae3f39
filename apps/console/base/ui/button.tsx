import type { ComponentProps, ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import { useChange } from '../api/queries.js';
import { announce, announceFailure } from './toasts.js';

export type Tone = 'primary' | 'plain' | 'danger' | 'quiet';
type ButtonProps = ComponentProps<'button'> & { tone?: Tone; busy?: boolean };

/** A busy button is not `disabled`, which would drop the keyboard's focus. */
export function Button({ tone = 'plain', busy, onClick, className = '', ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${tone} ${className}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    />
  );
}

type ActionProps = ButtonProps & { change: (client: Client) => Promise<unknown>; done?: string };

/** A button that makes one change, and says how it went. */
export function Action({ change, done, ...rest }: ActionProps): ReactNode {
  const { mutateAsync, isPending } = useChange(change, () => done && announce(done));
  return <Button busy={isPending} onClick={() => void mutateAsync().catch(announceFailure)} {...rest} />;
}
