import { getSystemErrorMap } from 'node:util';
import { ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import type { Conflict } from '#libs/configuration/merge';
import { placeOfConflict } from '#libs/wording/words';
import type { ProblemCode } from '#libs/domain/kernel/refusal';
import { differenceLines } from './output/difference.js';
import { red, yellow } from './output/style.js';

/** Exits 1, as any other Error does, and adds what to try next. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly hint?: string,
    /** The refusal that this puts into other words. */
    cause?: ProblemError,
  ) {
    super(message, { cause });
  }
}

/** Exits 2. */
export class UsageError extends Failure {}

const replaceOnPurpose = ({ activeRevision }: Problem): string =>
  `To replace revision ${activeRevision} all the same, add --replaces ${activeRevision}.`;

export const rebaseCommand = ({ agent, revision }: NonNullable<Problem['rebase']>, ...more: string[]): string =>
  `\`${['revline rebase', agent, revision, ...more].join(' ')}\` saves a version with both changes.`;

/** A problem's detail speaks of the API. These say the same in the words of the command line. */
const HINTS: Partial<Record<ProblemCode, (problem: Problem) => string | undefined>> = {
  unauthenticated: () =>
    'The token comes from REVLINE_TOKEN, from `revline login`, or from admin-token in the --data folder.',
  'sign-in-required': () => '`revline login` signs you in, and `revline members bind` binds a member.',
  forbidden: () => '`revline whoami` shows your role. REVLINE_TOKEN, if it is set, wins over a login and over ./data.',
  'proposal-open': () => '`revline revise --proposal ID` goes on with it.',
  'source-changed': () => '`revline revise --proposal ID -m TEXT` starts a round from the active revision.',
  'active-changed': replaceOnPurpose,
  'draft-outdated': (problem) =>
    `${problem.rebase ? `${rebaseCommand(problem.rebase)} ` : ''}${replaceOnPurpose(problem)}`,
  'stale-version': ({ rebase }) => rebase && rebaseCommand(rebase),
  'merge-conflict': () => 'Add --keep mine, theirs or both. A list, such as mine,theirs, settles each in turn.',
  'production-moved': replaceOnPurpose,
  'just-rolled-back': ({ activeRevision }) => `To go further back, add --replaces ${activeRevision}, or --to N.`,
  'rollout-running': () => '`revline rollout AGENT --show` shows it, and --complete or --stop ends it.',
  'revision-frozen': () => '`revline fork AGENT --from N` makes a draft of it.',
  'draft-abandoned': () => '`revline fork AGENT --from N` makes a new draft of it.',
  'nothing-to-roll-back-to': () => '`revline revisions AGENT` lists them, and --to N names one.',
  'review-required': () => 'Another member can run `revline approve AGENT N`.',
  'trial-required': () => '`revline try AGENT N` starts a trial, and `revline trials` lists them.',
  'acknowledgment-required': () => '`revline tools acknowledge AGENT TOOL` records that you accept one.',
  'no-fixture-consent': () => '`revline settings AGENT recordFixtures=true` gives the consent.',
  'agent-paused': () => '`revline resume AGENT` ends the pause.',
};

export function isProblem(error: unknown, ...codes: ProblemCode[]): error is ProblemError {
  return error instanceof ProblemError && codes.includes(error.problem.code);
}

/** Such as "no such file or directory", without the call and the path that Node adds. */
export function systemReason(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** What the user reads of an error, which is never its stack. */
export function explain(error: unknown): string[] {
  if (error instanceof AggregateError) return error.errors.flatMap(explain);
  if (error instanceof ProblemError) return explainProblem(error.problem);
  const [first, ...more] = (error instanceof Error ? error.message : String(error)).split('\n');
  return [`${red('error:')} ${first}`, ...more, ...hintLines(error instanceof Failure ? error.hint : undefined)];
}

export function explainProblem(problem: Problem): string[] {
  const { code, detail, errors = [], diff, capabilityChanges, conflicts = [] } = problem;
  const untold = errors.filter(({ path, message }) => !detail.includes(path) || !detail.includes(message));
  return [
    `${red('error:')} ${detail}`,
    ...untold.map(({ path, message }) => `  ${path}: ${message}`),
    ...(diff?.length
      ? ['', 'The change that would be undone:', ...differenceLines({ diff, capabilityChanges }), '']
      : []),
    ...conflictLines(conflicts),
    ...hintLines(HINTS[code]?.(problem)),
  ];
}

function hintLines(hint: string | undefined): string[] {
  return hint === undefined ? [] : [`${yellow('hint:')} ${hint}`];
}

export function conflictLines(conflicts: Conflict[]): string[] {
  const side = (name: string, value: unknown): string[] =>
    (typeof value === 'string' ? value : value === null ? '(nothing)' : JSON.stringify(value))
      .split('\n')
      .map((line, index) => `  ${(index === 0 ? `${name}:` : '').padEnd(8)}${line}`);
  return conflicts.flatMap((conflict) => [
    placeOfConflict(conflict),
    ...side('was', conflict.base),
    ...side('mine', conflict.mine),
    ...side('theirs', conflict.theirs),
  ]);
}
