import type { ReactNode } from 'react';
import type { RevisionSummary } from '#libs/api/routes/revisions/revisions';
import type { Run } from '#libs/api/routes/runs';
import type { Mode } from '#libs/domain/agents/settings';
import { sentence } from '#libs/wording/words';
import type { Hue } from './notice.js';

export function Badge({ hue = 'neutral', children }: { hue?: Hue; children: ReactNode }): ReactNode {
  return <span className={`badge hue-${hue}`}>{children}</span>;
}

/** One colour for each word of the API, wherever it stands. The rest are grey. */
const HUES: Record<string, Hue> = Object.fromEntries(
  Object.entries({
    good: ['active', 'completed', 'succeeded', 'approved', 'better', 'narrowing', 'fixed', 'applied', 'passed', 'on'],
    info: ['candidate', 'running', 'in-flight', 'simulated', 'replayed', 'watching', 'working', 'proposed'],
    draft: ['draft', 'staged'],
    warning: ['awaiting-approval', 'pending', 'asking', 'interrupted', 'expired', 'widening', 'unknown', 'write'],
    danger: [
      'stopped',
      'failed',
      'refused',
      'denied',
      'worse',
      'broken',
      'rolled-back',
      'critical',
      'destructive',
      'breaking',
    ],
  }).flatMap(([hue, words]) => words.map((word) => [word, hue as Hue])),
);

export function Status({ of }: { of: string }): ReactNode {
  return <Badge hue={HUES[of]}>{sentence(of)}</Badge>;
}

export function RevisionBadge({ of }: { of: RevisionSummary }): ReactNode {
  return <Status of={of.abandoned ? 'abandoned' : of.state} />;
}

/** Give a run's `writes` too: a supervised test writes for real in either mode. */
export function ModeBadge({ mode, writes }: { mode: Mode; writes?: Run['writes'] }): ReactNode {
  if (writes === 'supervised') return <span className="badge mode live">Supervised</span>;
  return <span className={`badge mode ${mode}`}>{mode === 'live' ? 'Live' : 'Dry run'}</span>;
}
