import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Button, type Tone } from './button.js';
import { Form, type FormProps } from './form.js';

interface DialogProps {
  title: string;
  onClose: () => void;
  size?: 'wide' | 'side';
  /** It opens at its top, and not at its first field. A wide one always does. */
  readFirst?: boolean;
  children?: ReactNode;
}

/**
 * Open for as long as it is rendered. A click beside it does not close it, which would lose what was typed.
 * `watchKeyboard` gives the focus back.
 */
export function Dialog({ title, onClose, size, readFirst = size === 'wide', children }: DialogProps): ReactNode {
  const popup = useRef<HTMLDivElement>(null);
  // Never a button, which a stray Enter would press.
  const firstField = (): HTMLElement | null => (!readFirst && popup.current?.querySelector('.input')) || popup.current;
  return (
    <Base.Root open onOpenChange={onClose} disablePointerDismissal>
      <Base.Portal>
        <Base.Backdrop className="backdrop" />
        <Base.Popup ref={popup} className={`dialog ${size ?? ''}`} initialFocus={firstField} finalFocus={false}>
          <Base.Title>{title}</Base.Title>
          {children}
          <Base.Close className="button quiet icon close" aria-label="Close">
            <X />
          </Base.Close>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

export function DialogForm<Result>({
  onClose,
  onDone,
  ...form
}: FormProps<Result> & { onClose: () => void }): ReactNode {
  return (
    <Form
      {...form}
      beside={<Button onClick={onClose}>Cancel</Button>}
      onDone={(result) => {
        onClose();
        onDone?.(result);
      }}
    />
  );
}

export function FormDialog<Result>({ title, size, readFirst, ...form }: DialogProps & FormProps<Result>): ReactNode {
  return (
    <Dialog {...{ title, size, readFirst }} onClose={form.onClose}>
      <DialogForm {...form} />
    </Dialog>
  );
}

interface OpenerProps {
  label: ReactNode;
  tone?: Tone;
  /** Where the label alone does not say what it acts on. */
  name?: string;
  /** It is clicked right after it appears, and opening it by mistake does no harm. */
  eager?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button, and the dialog that it opens. */
export function Opener({ label, tone, name, eager, children }: OpenerProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button tone={tone} repeats={eager} aria-label={name} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && children(() => setOpen(false))}
    </>
  );
}
