import { Toast } from '@base-ui/react/toast';
import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain } from '../api/problems.js';

const manager = Toast.createToastManager();

export function announce(title: string): void {
  manager.add({ title, timeout: 5000 });
}

export function announceWarning(title: string): void {
  manager.add({ title, type: 'failure', timeout: 15_000 });
}

export function announceFailure(error: Error): void {
  announceWarning(explain(error));
}

/** On a phone they have a strip of their own, and the styles keep everything else above it. */
function reserveRoom(viewport: HTMLDivElement | null): (() => void) | undefined {
  if (!viewport) return undefined;
  const observer = new ResizeObserver(() =>
    document.documentElement.style.setProperty('--toasts-height', `${viewport.offsetHeight}px`),
  );
  observer.observe(viewport);
  return () => observer.disconnect();
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Viewport ref={reserveRoom} className="toasts">
        <ToastList />
      </Toast.Viewport>
    </Toast.Provider>
  );
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root key={toast.id} toast={toast} className="toast">
      {toast.type === 'failure' ? <CircleAlert className="ink-danger" /> : <CircleCheck className="ink-good" />}
      <Toast.Title render={<p className="grow" />} />
      <Toast.Close className="button quiet icon" aria-label="Dismiss" aria-hidden={false}>
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
