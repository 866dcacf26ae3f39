import { Component, type ReactNode } from 'react';
import { Button } from './button.js';
import { Notice } from './notice.js';

/** Keeps a part that cannot be shown, or whose code an upgrade has replaced, from blanking the page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="failed">
        <Notice tone="danger" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
          This could not be shown: {this.state.error.message}
        </Notice>
      </div>
    );
  }
}
