import type { AnswerOf, InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { RecallTotals } from '#libs/api/routes/audit/recall';
import { pacer } from '#libs/clock/pacing';
import { LIMITS } from '#libs/configuration/limits';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { Page, pageSize } from '#libs/projection-runner/page';
import type { Listed } from '#libs/projection-runner/snapshot';
import { isFiltered } from '#libs/wording/recall';
import { aftermathQuery } from '#projections/evaluations/aftermath';
import { evaluationsView } from '#projections/evaluations/projection';
import { recallCandidates } from '#projections/evaluations/recall-candidates';
import { LIST_VIEWS } from '#projections/runs/list';
import { NO_RUNS, type RecalledRun, recallTotals, toldWritesOf } from '#projections/runs/recall';
import { toolsView } from '#projections/tools/projection';
import { query, type QueryContext, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { RecallReader } from './recalled-run.js';

type Recall = AnswerOf<typeof routes.getRecall>;
type Input = InputOf<typeof routes.getRecall>;

/** A page ends early once it has turned down this many runs, such as dry runs that only simulated the tool. */
const MOST_PASSED_OVER = 2000;

const COUNTERS = Object.keys(NO_RUNS) as (keyof typeof NO_RUNS)[];

/** The runs that the filters may keep, from the cursor on, each with whether they do. */
async function* sifted(
  { views, workspace: { content } }: QueryContext,
  reader: RecallReader,
  input: Input,
): AsyncGenerator<Listed<RecalledRun> & { isKept: boolean }> {
  const names = input.tool ? reader.namesOf(input.tool) : undefined;
  const pace = pacer();
  for (const listed of recallCandidates(views, input, names)) {
    await pace();
    const called = !names || reader.called(listed.record, names);
    yield { ...listed, isKept: typeof called === 'boolean' ? called : await content.open<boolean>(called) };
  }
}

/** It reads only so many runs, so that a page costs no more as a revision grows. */
async function countKept(context: QueryContext, reader: RecallReader, input: Input): Promise<RecallTotals> {
  const totals = { ...NO_RUNS };
  const users = new Set<string>();
  let read = 0;
  for await (const { record: run, isKept } of sifted(context, reader, { ...input, cursor: undefined })) {
    if (read++ === LIMITS.recallCounted) return { ...totals, users: users.size, atLeast: true };
    if (!isKept) continue;
    if (run.labels?.hashes?.user) users.add(run.labels.hashes.user);
    totals.runs++;
    totals.writes += reader.realWritesOf(run).length;
    totals.transcriptWrites += toldWritesOf(run);
    for (const mark of ['stale', 'unread', 'erased'] as const) if (run[mark]) totals[mark]++;
  }
  return { ...totals, users: users.size };
}

/** Only the first page counts, and its cursor carries the totals to the others. */
function carrying(cursor: string, totals: RecallTotals): string {
  return [cursor, totals.atLeast ? 1 : 0, ...COUNTERS.map((counter) => totals[counter])].join('_');
}

function totalsFrom([atLeast, ...counts]: string[]): RecallTotals {
  const totals = Object.fromEntries(COUNTERS.map((counter, at) => [counter, Number(counts[at])])) as typeof NO_RUNS;
  return atLeast === '1' ? { ...totals, atLeast: true } : totals;
}

async function recall(context: QueryContext, input: Input): Promise<Recall> {
  const { views, workspace } = context;
  const { agent, revision } = input;
  const { manifest } = findVersion(views, findRevision(views, agent, revision));
  const reader = new RecallReader(views, workspace.keys, manifest);
  const [cursor, ...carried] = input.cursor?.split('_') ?? [];
  const rows = [];
  let [passedOver, stoppedAt]: [number, string | null] = [0, null];
  for await (const { position, record: run, isKept } of sifted(context, reader, { ...input, cursor })) {
    if (isKept) {
      if (rows.push({ cursor: position, item: reader.present(run) }) > pageSize(input)) break;
    } else if (++passedOver === MOST_PASSED_OVER) {
      stoppedAt = String(position);
      break;
    }
  }
  const page = await new Page(rows, input).open(workspace.content);
  const [items, next] = [page.items as Recall['items'], page.next ?? stoppedAt];
  if (!isFiltered(input)) return { items, next, totals: views.get(recallTotals, [agent, revision]) ?? NO_RUNS };

  const totals = carried.length > 0 ? totalsFrom(carried) : await countKept(context, reader, input);
  return { items, next: next && carrying(next, totals), totals };
}

@Handlers()
export class RecallHandler {
  readonly aftermath = serve('readAgents', aftermathQuery);

  readonly getRecall = query(routes.getRecall, {
    permission: 'readAgents',
    views: [...LIST_VIEWS, toolsView, evaluationsView],
    answer: recall,
  });
}
