import { CircleAlert, CircleCheck, GitBranch, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain } from '../api/problems.js';

const ICONS = {
  neutral: Info,
  info: Info,
  good: CircleCheck,
  draft: GitBranch,
  warning: TriangleAlert,
  danger: CircleAlert,
};
export type Hue = keyof typeof ICONS;

interface NoticeProps {
  tone?: Hue;
  icon?: LucideIcon;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = 'neutral', icon: Icon = ICONS[tone], actions, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice hue-${tone}`} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Failure({ error, actions }: { error: Error; actions?: ReactNode }): ReactNode {
  return (
    <Notice tone="danger" actions={actions}>
      {explain(error)}
    </Notice>
  );
}
