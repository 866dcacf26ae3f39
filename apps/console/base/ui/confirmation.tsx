import { Trash2 } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import { FormDialog, Opener } from './dialog.js';

interface Asking {
  change: (client: Client) => Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}

type ConfirmationProps = Asking & { verb: string; what: string } & Partial<
    Omit<ComponentProps<typeof Opener>, 'children'>
  >;

/** A button for something that cannot be taken back, which therefore asks first. */
export function Confirmation({ verb, what, change, children, ...button }: ConfirmationProps): ReactNode {
  return (
    <Opener label={verb} {...button}>
      {(close) => (
        <FormDialog title={`${verb} ${what}?`} submit={verb} tone="danger" change={change} onClose={close}>
          <p>{children}</p>
        </FormDialog>
      )}
    </Opener>
  );
}

export function Removal(props: Asking & { what: string }): ReactNode {
  return <Confirmation verb="Remove" label={<Trash2 />} name={`Remove ${props.what}`} tone="quiet" {...props} />;
}
