import { type ReactNode, useEffect } from 'react';
import type { RollbackTarget } from '#libs/api/routes/releases/activation';
import { usePages } from '../../base/api/queries.js';
import { Badge } from '../../base/ui/badges.js';
import type { Hue } from '../../base/ui/notice.js';
import { Rate } from '../../base/ui/rate.js';
import { LoadedTable } from '../../base/ui/table.js';
import { figure } from '../../base/ui/words.js';

const LISTED = 6;

const STANDINGS: Record<RollbackTarget['standing'], [label: string, hue: Hue] | undefined> = {
  active: ['Active', 'good'],
  'known-good': ['Last known good', 'info'],
  'rolled-back': ['Was rolled back', 'danger'],
  erased: ['Erased', 'neutral'],
  inactive: undefined,
};

interface RollbackTargetsProps {
  agent: string;
  chosen: number;
  onChoose: (revision: number) => void;
}

/** "Known good" means only that nobody rolled it back, so its figures stand beside the others'. */
export function RollbackTargets({ agent, chosen, onChoose }: RollbackTargetsProps): ReactNode {
  const targets = usePages('listRollbackTargets', { agent, limit: LISTED });
  const { data, more, loadingMore, error } = targets;
  const short = !!data && !loadingMore && !error && (data.at(-1)?.revision ?? 0) > chosen;
  useEffect(() => (short ? more?.() : undefined), [short, more]);

  function choice({ revision, name, standing }: RollbackTarget): ReactNode {
    const mark = STANDINGS[standing];
    return (
      <label className="rollback-target">
        <input
          type="radio"
          name="target"
          aria-label={`Revision ${revision}`}
          checked={revision === chosen}
          disabled={standing === 'active' || standing === 'erased'}
          onChange={() => onChoose(revision)}
        />
        <span className="row">
          <b>Revision {revision}</b> {mark && <Badge hue={mark[1]}>{mark[0]}</Badge>}
        </span>
        <span className="hint clip">{name}</span>
      </label>
    );
  }
  return (
    <div className="stack tight">
      <LoadedTable
        label="Revisions to go back to"
        reading={targets}
        keyOf={({ revision }) => revision}
        columns={{
          'Go back to': choice,
          Runs: ({ figures }) => figure(figures.runs),
          'Issue rate': ({ figures }) => <Rate rate={figures.issueRate} interval={figures.interval} />,
          'Failure rate': ({ figures }) => <Rate rate={figures.failureRate} interval={figures.failureInterval} />,
        }}
      />
    </div>
  );
}
