import type { Report } from '#libs/api/routes/reports';
import type { Decision } from '#libs/domain/kernel/decision';
import { finish, recordSteps } from '#libs/domain/runs/reporting';
import { findRun, isOpen, type Run } from '#libs/domain/runs/state';
import { priced, type Prices } from '#libs/prices/prices';
import { readSpans } from '#libs/transcripts/spans/reading';
import type { Span } from '#libs/transcripts/spans/span';
import { tellingOf } from '#libs/transcripts/telling';
import type { CommandContext } from '../../platform/bus/endpoint.js';

/**
 * What a report states itself wins, so that nothing counts twice. Its conversation is its unit in a rollout, by which
 * the application has already chosen the revision, so spans do not give one.
 */
export function fillFromSpans(report: Report): void {
  if (!report.spans) return;
  const { steps, usage, input, output, user } = readSpans(report.spans);
  if (!report.steps?.length) report.steps = steps;
  if ([report.usage ?? []].flat().length === 0) report.usage = usage;
  if (report.input === undefined) report.input = input;
  if (report.output === undefined && report.outcome === 'completed') report.output = output;
  report.user ??= user;
}

/** The same for a claimed run. Its steps may take it past a limit, which ends it. */
export function* finishWithSpans(
  context: CommandContext,
  run: Run,
  ending: Parameters<typeof finish>[2],
  { spans, prices }: { spans?: Span[]; prices: Prices },
): Decision {
  if (!spans || !isOpen(run)) return yield* finish(context, run, ending);
  const { steps, usage } = readSpans(spans);
  const missing = (run.usage ?? ending.usage) ? undefined : priced(usage, prices, context.now);
  const added = run.steps === 0 ? steps : [];
  yield* recordSteps(context, run, added, 0, missing, tellingOf(context.keys, added));
  const now = findRun(context.state, run.id);
  if (isOpen(now)) yield* finish(context, now, ending);
}
