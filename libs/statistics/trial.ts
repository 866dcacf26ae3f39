import { logChoose } from './log-beta.js';

/** The chance of a false alarm that confirmation may spend, and the sign test as much again. */
export const LEVEL = 0.025;

/** Stands among the criteria that a run missed, if it failed. Such a run misses all the others too. */
export const FAILED = 'failed';

/** What each side missed in one round of one example. Undefined while a run or a verdict is missing. */
export type Round = { base: string[]; candidate: string[] } | undefined;

export type Result = 'fixed' | 'broken' | 'flaky' | 'unchanged' | 'pending';

export interface Finding {
  result: Result;
  /** What only the candidate missed, in every round. For a flaky example, in the first. */
  broke: string[];
  /** What only the base missed in the first round. */
  fixed: string[];
  /** It has repeated in every round so far, and needs another. */
  isUnconfirmed?: true;
}

export interface Assessment {
  findings: Finding[];
  suspects: number;
  /** How often a suspect must repeat. */
  repeats: number;
  signTest: { worse: number; better: number; pValue: number; dropped: boolean };
}

/** By luck, one side misses what the other meets in at most a quarter of the rounds, whatever the pass rate. */
export function repeatsFor(suspects: number): number {
  let repeats = 0;
  while (suspects / 4 ** repeats > LEVEL) repeats++;
  return repeats;
}

/** One-sided: the chance of so many worse examples or more, if each were as likely to be better. */
export function signPValue(worse: number, better: number): number {
  const all = worse + better;
  let tail = 0;
  for (let count = worse; count <= all; count++) tail += Math.exp(logChoose(all, count) - all * Math.LN2);
  return Math.min(1, tail);
}

function without(some: string[], others: string[]): string[] {
  return some.filter((id) => !others.includes(id));
}

/** What only the candidate missed at first, what of that has repeated ever since, and how often. */
function follow([first, ...later]: Round[]): { first: string[]; still: string[]; repeated: number; isCut: boolean } {
  const suspected = first ? without(first.candidate, first.base) : [];
  let [still, repeated] = [suspected, 0];
  for (const round of later) {
    if (!round) break;
    still = without(round.candidate, round.base).filter((id) => still.includes(id));
    repeated++;
  }
  return { first: suspected, still, repeated, isCut: repeated < later.length };
}

/** Takes each example's rounds so far. */
export function assess(examples: Round[][]): Assessment {
  const followed = examples.map(follow);
  const suspects = followed.filter(({ first }) => first.length > 0).length;

  const findings = followed.map(({ first, still, repeated, isCut }, at): Finding => {
    const round = examples[at]?.[0];
    if (!round) return { result: 'pending', broke: [], fixed: [] };
    const fixed = without(round.base, round.candidate);
    if (first.length === 0) {
      const isFixed = fixed.includes(FAILED) ? round.candidate.length === 0 : fixed.length > 0;
      return { result: isFixed ? 'fixed' : 'unchanged', broke: [], fixed };
    }
    if (still.length === 0) return { result: 'flaky', broke: first, fixed };
    // Once only some of its criteria repeat, each of them has been a chance to do so by luck.
    const chances = still.length < first.length ? without(first, [FAILED]).length : 1;
    if (repeated >= repeatsFor(suspects * chances)) return { result: 'broken', broke: still, fixed };
    return { result: 'pending', broke: still, fixed, ...(!isCut && { isUnconfirmed: true }) };
  });

  const signs = examples.map(([round]) => (round ? Math.sign(round.candidate.length - round.base.length) : 0));
  const [worse, better] = [signs.filter((sign) => sign > 0).length, signs.filter((sign) => sign < 0).length];
  const pValue = signPValue(worse, better);
  return {
    findings,
    suspects,
    repeats: repeatsFor(suspects),
    signTest: { worse, better, pValue, dropped: pValue <= LEVEL },
  };
}

export function isRejected({ findings, signTest }: Assessment): boolean {
  return signTest.dropped || findings.some(({ result }) => result === 'broken');
}
