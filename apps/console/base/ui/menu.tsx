import { Menu as Base } from '@base-ui/react/menu';
import type { ComponentProps, ReactNode } from 'react';

interface MenuProps {
  /** Where the trigger has no text. */
  label?: string;
  trigger: ReactNode;
  className?: string;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ label, trigger, className = '', align = 'end', children }: MenuProps): ReactNode {
  return (
    <Base.Root modal={false}>
      <Base.Trigger className={`button ${className}`} aria-label={label}>
        {trigger}
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner className="floating" align={align} sideOffset={6}>
          <Base.Popup className="menu">{children}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export function MenuItem(props: ComponentProps<typeof Base.Item>): ReactNode {
  return <Base.Item className="menu-item" {...props} />;
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="menu-separator" />;
}
