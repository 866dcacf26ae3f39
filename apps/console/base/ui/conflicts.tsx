import { type ReactNode, useState } from 'react';
import type { Conflict, Side } from '#libs/configuration/merge';
import { placeOfConflict } from '#libs/wording/words';
import { Segments } from './segments.js';

export interface Choices {
  /** The side that was chosen in each conflict, as a merge takes it. */
  keep: (Side | null)[];
  complete: boolean;
  choose: (index: number, side: Side) => void;
}

/** A choice holds only for the conflict as it was shown. */
export function useChoices(conflicts: Conflict[]): Choices {
  const [sides, setSides] = useState<Record<string, Side>>({});
  const keys = conflicts.map((conflict, index) => JSON.stringify([index, conflict]));
  const keep = keys.map((key) => sides[key] ?? null);
  return {
    keep,
    complete: !keep.includes(null),
    choose: (index, side) => setSides({ ...sides, [keys[index]!]: side }),
  };
}

interface ConflictsProps {
  conflicts: Conflict[];
  choices: Choices;
  /** What the two sides are called. */
  mine: string;
  theirs: string;
}

export function Conflicts({ conflicts, choices, ...names }: ConflictsProps): ReactNode {
  const sides = (['mine', 'theirs'] as const).map((side) => [side, names[side]] as const);
  return conflicts.map((conflict, index) => (
    <div key={index} className="card padded stack tight" role="group" aria-label={placeOfConflict(conflict)}>
      <b className="wraps">{placeOfConflict(conflict)}</b>
      <div className="columns">
        {sides.map(([side, name]) => (
          <div key={side}>
            <p className="hint">{name}</p>
            <pre className="conflict-side">{written(conflict[side])}</pre>
          </div>
        ))}
      </div>
      <div className="row">
        Keep
        <Segments<Side | null>
          label="Keep"
          options={conflict.line === null ? sides : [...sides, ['both', 'Both']]}
          value={choices.keep[index] ?? null}
          onChange={(side) => side && choices.choose(index, side)}
        />
      </div>
    </div>
  ));
}

function written(value: unknown): ReactNode {
  if (value === null) return <i className="muted">Nothing</i>;
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}
