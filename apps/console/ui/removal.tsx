import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import { FormDialog, Opener } from './dialog.js';

interface RemovalProps {
  what: string;
  change: (client: Client) => Promise<unknown>;
  children: ReactNode;
}

export function Removal({ what, change, children }: RemovalProps): ReactNode {
  return (
    <Opener label={<Trash2 />} name={`Remove ${what}`} tone="quiet">
      {(close) => (
        <FormDialog title={`Remove ${what}?`} submit="Remove" tone="danger" change={change} onClose={close}>
          <p>{children}</p>
        </FormDialog>
      )}
    </Opener>
  );
}
