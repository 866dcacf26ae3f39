import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.js';
import { announce, announceFailure } from './toasts.js';

export function CopyButton({ text, children = 'Copy' }: { text: string; children?: string }): ReactNode {
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      announce('Copied');
    } catch {
      announceFailure(new Error('The browser did not allow the copy. Select the text, and copy it by hand.'));
    }
  }
  return (
    <Button onClick={() => void copy()}>
      <Copy /> {children}
    </Button>
  );
}

export function Secret({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div className="row">
      <input className="input mono grow" aria-label={label} value={value} readOnly />
      <CopyButton text={value} />
    </div>
  );
}
