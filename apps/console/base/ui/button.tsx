import { type ComponentPropsWithoutRef, type MouseEvent, type ReactNode, useRef, useState } from 'react';
import { type Client, isRefusal } from '#libs/api/client';
import { useChange } from '../api/queries.js';
import { useMoment, useShifted } from './shifts.js';
import { announce, announceFailure, announceWarning } from './toasts.js';

export type Tone = 'primary' | 'plain' | 'danger' | 'quiet';

type ButtonProps = ComponentPropsWithoutRef<'button'> & {
  tone?: Tone;
  busy?: boolean;
  /** It is meant to be clicked in quick succession, and changes nothing. */
  repeats?: boolean;
};

/**
 * It takes neither the second click of a double click, nor a click just after it took another button's place.
 * A busy button is not `disabled`, which would drop the keyboard's focus.
 */
export function Button({ tone = 'plain', busy, repeats, onClick, className = '', ...rest }: ButtonProps): ReactNode {
  const ref = useRef<HTMLButtonElement>(null);
  const shifted = useShifted(ref) && !repeats;
  function click(event: MouseEvent<HTMLButtonElement>): void {
    // `detail` counts the clicks. It is 0 for a key, which goes to the focus wherever that has moved.
    if (busy || (event.detail > 1 && !repeats)) return event.preventDefault();
    if (!shifted || event.detail === 0) return onClick?.(event);
    event.preventDefault();
    announceWarning('The page moved just as you clicked, so nothing was done.');
  }
  return (
    <button
      ref={ref}
      type="button"
      className={`button ${tone} ${className}`}
      aria-disabled={busy || shifted || undefined}
      onClick={click}
      {...rest}
    />
  );
}

/** A change that stays busy for a moment after it is done, so that two presses in a row are one on a quick server too. */
export function usePress<Result, Argument = void>(
  change: (client: Client, argument: Argument) => Promise<Result>,
  onDone?: (result: Result) => void,
): ReturnType<typeof useChange<Result, Argument>> & { busy: boolean } {
  const [resting, rest] = useMoment();
  const mutation = useChange(change, (result) => {
    rest();
    onDone?.(result);
  });
  return { ...mutation, busy: mutation.isPending || resting };
}

type ActionProps = ButtonProps & { change: (client: Client) => Promise<unknown>; done?: string };

/** A button that makes one change, and says how it went. */
export function Action({ change, done, busy, ...rest }: ActionProps): ReactNode {
  const press = usePress(change, () => done && announce(done));
  return <Button busy={busy || press.busy} onClick={() => void press.mutateAsync().catch(announceFailure)} {...rest} />;
}

interface ToggleProps {
  on: boolean;
  change: (client: Client, on: boolean) => Promise<unknown>;
  done?: (on: boolean) => string;
  /** The label for switching it on, or off. */
  children: (on: boolean) => ReactNode;
}

/** Until its change is answered it goes on offering the state that was chosen, so pressing again never switches back. */
export function Toggle({ on, change, done, children }: ToggleProps): ReactNode {
  const [unanswered, setUnanswered] = useState<boolean>();
  const wanted = unanswered ?? !on;
  const [offered, setOffered] = useState(wanted);
  const [justFlipped, flip] = useMoment();
  if (offered !== wanted) {
    setOffered(wanted);
    flip();
  }
  async function send(client: Client): Promise<void> {
    setUnanswered(wanted);
    try {
      await change(client, wanted);
      setUnanswered(undefined);
    } catch (error) {
      if (isRefusal(error)) setUnanswered(undefined);
      throw error;
    }
  }
  return (
    <Action change={send} done={done?.(wanted)} busy={justFlipped}>
      {children(wanted)}
    </Action>
  );
}
