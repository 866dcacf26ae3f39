import type { ToolActions, TrialReport, TrialSummary, TriedExample } from '#libs/api/routes/trials';
import { count } from './words.js';

/** Marks what a user wrote, in the way of the page or the terminal. */
export type Quote = (text: string) => string;

const REASONS: Record<NonNullable<TrialSummary['reason']>, string> = {
  broken: 'An example broke, and did so again in every repeat.',
  dropped: 'More examples got worse than chance explains.',
  cancelled: 'It was cancelled.',
  abandoned: 'It was abandoned, since no run or verdict came for too long.',
  missing: 'A run or a verdict is missing.',
  'nothing-to-compare': 'There is nothing to compare: no criterion counts, or no run of the candidate completed.',
};

/** Such as "1 broken, 4 unchanged. An example broke, …". */
export function verdictText({ verdict, reason, counts }: TrialSummary): string {
  const sums = Object.entries(counts ?? {}).flatMap(([result, amount]) => (amount > 0 ? `${amount} ${result}` : []));
  const why = verdict ? reason && REASONS[reason] : 'It still waits for a run or a verdict.';
  return [sums.length > 0 && `${sums.join(', ')}.`, why].filter(Boolean).join(' ');
}

/** What a reviewer needs to weigh a verdict. */
export function trialText(
  { size, base, startedBy, executedBy }: TrialSummary,
  named = (member: string): string => member,
): string {
  const executors = executedBy.map(named).join(', ') || 'nobody';
  return `${count(size, 'example')} against revision ${base.revision}, started by ${named(startedBy)} and executed by ${executors}`;
}

export function unenforcedText(tools: string[], quote: Quote = String): string {
  return `Revline cannot simulate the writes of ${tools.map(quote).join(', ')}, which bypass the gateway. The program that executes the runs must hold them back.`;
}

export interface ActionChange {
  text: string;
  effect: ToolActions['effect'];
  examples: string[];
}

/** A sentence for each way in which the calls differ, in the order of the actions. `base` is what to call that side. */
export function actionChanges(actions: ToolActions[], base: string, quote: Quote = String): ActionChange[] {
  const within = (amount: number): string => `in ${count(amount, 'example')}`;
  return actions.flatMap(({ tool, effect, added, dropped, changed, onlyCandidate, onlyBase }) => {
    const name = quote(tool);
    const said = (alone: number, ifAlone: string, examples: string[], how: string): ActionChange[] => {
      const rest = examples.length - alone;
      const parts = [alone > 0 && ifAlone, rest > 0 && `would call ${name} ${how} ${within(rest)}`];
      return examples.length > 0 ? [{ text: parts.filter(Boolean).join(', and '), effect, examples }] : [];
    };
    return [
      ...said(onlyCandidate, `would call ${name} ${within(onlyCandidate)} where ${base} does not`, added, 'more often'),
      ...said(onlyBase, `would not call ${name} ${within(onlyBase)} where ${base} does`, dropped, 'less often'),
      ...said(0, '', changed, 'with other arguments'),
    ];
  });
}

/** What stands in for the changes, or qualifies them. */
export function actionsNote({ actions, unreadRuns }: TrialReport): string | undefined {
  if (unreadRuns > 0) return `${count(unreadRuns, 'run')} could not be read whole, so calls may be missing.`;
  if (actions.length === 0) return 'No tool call is on record, on either side.';
  return actionChanges(actions, '').length === 0 ? 'Both sides made the same calls.' : undefined;
}

export function someNames(names: string[], quote: Quote = String, most = 5): string {
  const listed = names.slice(0, most).map(quote).join(', ');
  return names.length > most ? `${listed} and ${names.length - most} more` : listed;
}

const inQuotes: Quote = (text) => `"${text}"`;

export function criteriaText(criteria: TriedExample['broke'], quote = inQuotes, most?: number): string {
  return someNames(
    criteria.map(({ id, text }) => text ?? `criterion ${id}`),
    quote,
    most,
  );
}

const FAILURES = { base: 'failed before the change', candidate: 'its run failed', both: 'both runs failed' };

export function exampleText({ result, failed, broke, fixed }: TriedExample, quote = inQuotes): string {
  if (failed) return FAILURES[failed];
  return [
    broke.length > 0 && `${result === 'broken' ? 'now misses' : 'missed'} ${criteriaText(broke, quote)}`,
    fixed.length > 0 && `now meets ${criteriaText(fixed, quote)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

const WORST_FIRST: TriedExample['result'][] = ['broken', 'flaky', 'fixed', 'pending', 'unchanged'];

export function worstFirst<Each extends TriedExample>(examples: Each[]): Each[] {
  return WORST_FIRST.flatMap((wanted) => examples.filter(({ result }) => result === wanted));
}

/** Those that a short report lists. One that fails on both sides is unchanged, and would otherwise pass unseen. */
export function notableExamples({ examples }: TrialReport): TriedExample[] {
  return worstFirst(examples.filter(({ result, failed }) => result !== 'unchanged' || failed));
}
