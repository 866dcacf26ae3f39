import { Inject } from '@nestjs/common';
import { hashLabels } from '#libs/domain/kernel/labels';
import { sealed } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import type { Report } from '#libs/domain/runs/reports';
import { endTrace, type SpanPiece } from '#libs/domain/traces/decisions';
import { type Trace, TRACE_TIMER, traces } from '#libs/domain/traces/state';
import type { TracedSpan } from '#libs/otlp/spans';
import { priced, type Prices } from '#libs/prices/prices';
import { endsInProviderTrouble } from '#libs/transcripts/spans/provider-trouble';
import { fitted, labelIn, readSpans } from '#libs/transcripts/spans/reading';
import { byStart, countAttribute } from '#libs/transcripts/spans/span';
import { tellingOf } from '#libs/transcripts/telling';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Reading } from '../../platform/content/reading.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenDue } from '../../platform/timers/when-due.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { namingOf, POSITION, timesOf, UNIT } from './attributes.js';

/** They share a commit. More are no faster, and hold up other requests while they are read. */
const ENDED_AT_ONCE = 64;

/** Undefined if an erasure has taken the root, or all spans. Nothing in it depends on the order in which spans came. */
function reportOf(
  workspace: Workspace,
  prices: Prices,
  id: string,
  trace: Trace,
  pieces: SpanPiece<TracedSpan>[],
): Report | undefined {
  const all = pieces.flatMap(({ spans }) => spans).sort(byStart);
  const ids = new Set<string | undefined>(all.map(({ spanId }) => spanId));
  const roots = all.filter(({ isRoot }) => isRoot);
  // A service that the agent calls has a root of its own.
  const root =
    roots.find(({ parentSpanId }) => !parentSpanId) ?? roots.find((each) => !ids.has(each.parentSpanId)) ?? roots[0];
  if (all.length === 0 || (trace.hasRoot && !root)) return undefined;

  const spans = root ? [root, ...all] : all;
  const named = spans.find(namingOf);
  const { agent, revision } = (named && namingOf(named)) ?? trace;
  const { steps, usage, input, output, conversation, user, tags } = readSpans(all);
  const { startedAt, endedAt } = timesOf(root ? [root] : all, workspace.clock.now());
  // A run's unit is its conversation.
  const labels = { conversation: labelIn(spans, UNIT) ?? conversation, user, tags, traceId: pieces[0]?.traceId };
  return {
    id,
    agent,
    revision,
    startedAt,
    endedAt,
    outcome: root && root.error === undefined ? 'completed' : 'failed',
    reason: root ? undefined : 'worker-lost',
    cause: root?.error !== undefined && endsInProviderTrouble(all) ? 'provider' : undefined,
    input,
    output: root?.error === undefined ? output : fitted(root.error),
    steps,
    telling: tellingOf(workspace.keys, steps),
    usage: priced(usage, prices, endedAt),
    position: spans.map((span) => countAttribute(span, POSITION)).find((position) => position !== undefined),
    labels: hashLabels(workspace.keys, labels),
  };
}

@Handlers()
export class TraceEnding {
  constructor(@Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile) {}

  readonly endTraces = whenDue({
    kind: TRACE_TIMER,
    concurrency: ENDED_AT_ONCE,
    perform: async ({ workspace, run }, { id }) => {
      const trace = recorded(workspace.writer.state, traces, [id]);
      const reading = new Reading(workspace.content);
      const pieces = trace.pieces.map((seal) => sealed<SpanPiece<TracedSpan>>(seal));
      const opened = await reading.open<(SpanPiece<TracedSpan> | null)[]>('spans', pieces, { once: true });
      const report = reportOf(
        workspace,
        this.operatorFile.prices,
        id,
        trace,
        opened.filter((piece) => piece !== null),
      );
      await run('@otlp', function* (context) {
        if (!reading.lossIn(context.state)) yield* endTrace(context, id, pieces.length, report);
      });
    },
  });
}
