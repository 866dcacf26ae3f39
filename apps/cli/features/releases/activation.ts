import { Option } from 'commander';
import { ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import type { Preview } from '#libs/api/routes/releases/activation';
import { PROBLEM_STATUS, type ProblemCode } from '#libs/domain/kernel/refusal';
import { positiveInteger } from '../../base/arguments.js';

export interface Replaces {
  replaces?: number;
}

export function replacesOption(): Option {
  return new Option('--replaces <revision>', 'the active revision that you mean to replace').argParser(positiveInteger);
}

/** The server would refuse the same, but only after somebody had been asked to confirm. */
export function requireReplaceable(preview: Preview, { replaces }: Replaces): void {
  const active = preview.replaces;
  requireStillActive(active, replaces);
  if (replaces === undefined && preview.outdated) {
    const detail = `Revision ${active} has become active since draft ${preview.revision} was forked. Activating the draft would undo that change.`;
    throw refusal('draft-outdated', detail, { activeRevision: active, diff: preview.undoes });
  }
}

export function requireStillActive(active: number, replaces: number | undefined): void {
  if (replaces === undefined || replaces === active) return;
  const detail = `Revision ${active} is the active one, not ${replaces}. Look at what changed before you replace it.`;
  throw refusal('active-changed', detail, { activeRevision: active });
}

function refusal(code: ProblemCode, detail: string, more: Partial<Problem>): ProblemError {
  return new ProblemError({
    type: 'about:blank',
    title: 'Conflict',
    status: PROBLEM_STATUS[code],
    code,
    detail,
    ...more,
  });
}
