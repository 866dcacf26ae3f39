import { diffWordsWithSpace } from 'diff/lib/diff/word.js';
import { memo, type ReactNode } from 'react';
import type { CapabilityChange } from '#libs/configuration/capabilities';
import type { FieldChange } from '#libs/configuration/diff';
import { WITHHELD } from '#libs/configuration/withheld';
import { sentence } from '#libs/wording/words';
import { Status } from './badges.js';
import { SOURCE_HIDDEN, Withheld } from './value.js';
import './difference.css';

/** Past this many changed words, a line reads better as replaced whole. */
const MOST_MARKED_WORDS = 24;
/** Marking the words of a whole rewrite would hold the page for seconds. */
const MOST_MARKED_LINES = 1000;

function withMarks(line: string, counterpart: string | undefined): ReactNode {
  const words = counterpart && diffWordsWithSpace(counterpart, line, { maxEditLength: MOST_MARKED_WORDS });
  if (!words) return line;
  return words.map(
    ({ value, added, removed }, index) => !removed && (added ? <mark key={index}>{value}</mark> : value),
  );
}

/** For each removed line that an added one stands in for, and the other way round, the other's index. */
function counterparts(lines: string[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const marks = lines.map((line) => line.charAt(0) || ' ').join('');
  for (const { index, 1: removed = '', 2: added = '' } of marks.matchAll(/(-+)(\+*)/g)) {
    for (let at = index; at < index + Math.min(removed.length, added.length) && pairs.size < MOST_MARKED_LINES; at++)
      pairs.set(at, at + removed.length).set(at + removed.length, at);
  }
  return pairs;
}

const Patch = memo(function Patch({ patch }: { patch: string }): ReactNode {
  const lines = patch.split('\n').slice(0, -1);
  const pairs = counterparts(lines);
  return lines.map((line, index) => {
    if (line.startsWith('@@')) {
      const start = /\+(\d+)/.exec(line)?.[1];
      return Number(start) > 1 && <div key={index} className="hunk">{`Line ${start}`}</div>;
    }
    const text = withMarks(line.slice(1), lines[pairs.get(index) ?? -1]?.slice(1));
    const Line = line.startsWith('+') ? 'ins' : line.startsWith('-') ? 'del' : 'div';
    return <Line key={index}>{text}</Line>;
  });
});

export function Diff({ changes }: { changes: FieldChange[] | null }): ReactNode {
  if (!changes) return <Withheld>A configuration was erased, so there is no diff.</Withheld>;
  if (changes.length === 0) return <p className="muted">The configurations are the same.</p>;
  return changes.map(({ field, patch, cut }) => (
    <figure key={field} className="diff">
      <figcaption>
        {sentence(field)}
        {cut === 'patch' && ', cut short'}
      </figcaption>
      {patch.startsWith(WITHHELD) ? <Withheld>It changed. {SOURCE_HIDDEN}</Withheld> : <Patch patch={patch} />}
    </figure>
  ));
}

interface ChangesProps {
  diff: FieldChange[] | null;
  capabilityChanges: CapabilityChange[] | null;
}

/** A list of names is left out of the diff, since the capability changes say all of it. */
export function Changes({ of: { diff, capabilityChanges } }: { of: ChangesProps }): ReactNode {
  const rest = diff && diff.filter(({ field }) => !['tools', 'gates', 'queues'].includes(field));
  return (
    <div className="stack tight">
      {diff?.length !== 0 && <Capabilities changes={capabilityChanges} />}
      {(rest?.length !== 0 || diff?.length === 0) && <Diff changes={rest} />}
    </div>
  );
}

export function Capabilities({ changes }: { changes: CapabilityChange[] | null }): ReactNode {
  if (!changes) return null;
  if (changes.length === 0) return <p className="muted">What the agent can do stays the same.</p>;
  return (
    <ul className="stack tight" aria-label="Capability changes">
      {changes.map(({ field, item, change, effect }, index) => (
        <li key={index} className="row">
          <Status of={effect === 'neither' ? 'neutral' : effect} />
          <span>
            {sentence(field)}: {item !== undefined && <code>{item}</code>}{' '}
            {effect === 'breaking' ? 'is now required, so a run without it fails' : change}
          </span>
        </li>
      ))}
    </ul>
  );
}
