import type { AnswerOf, InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { pacer } from '#libs/clock/pacing';
import { listedName } from '#libs/configuration/tool-names';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { toolMeant } from '#libs/domain/runs/told-calls';
import { Page, pageSize } from '#libs/projection-runner/page';
import { hashToolName } from '#libs/transcripts/telling';
import { aftermathQuery } from '#projections/evaluations/aftermath';
import { evaluationsView } from '#projections/evaluations/projection';
import { recallCandidates } from '#projections/evaluations/recall-candidates';
import { LIST_VIEWS } from '#projections/runs/list';
import { NO_RUNS, recallTotals } from '#projections/runs/recall';
import { toolsView } from '#projections/tools/projection';
import { query, type QueryContext, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { RecallReader } from './recalled-run.js';

type Recall = AnswerOf<typeof routes.getRecall>;

/** A page ends early once it has turned down this many runs, such as dry runs that only simulated the tool. */
const MOST_PASSED_OVER = 2000;

async function recall({ views, workspace }: QueryContext, input: InputOf<typeof routes.getRecall>): Promise<Recall> {
  const { agent, revision, tool } = input;
  const { keys, content } = workspace;
  const { manifest } = findVersion(views, findRevision(views, agent, revision));
  const reader = new RecallReader(views, keys, manifest);
  const names = tool && [
    toolMeant(views, manifest, tool) ?? tool,
    ...[tool, tool.replaceAll('.', '_'), listedName(tool)].map((called) => hashToolName(keys, called)),
  ];
  const pace = pacer();
  const rows = [];
  let [passedOver, stoppedAt]: [number, string | null] = [0, null];
  for (const { position: cursor, record: run } of recallCandidates(views, input, names || undefined)) {
    await pace();
    if (!names || (await content.open<boolean>(reader.called(run, names)))) {
      if (rows.push({ cursor, item: reader.present(run) }) > pageSize(input)) break;
    } else if (++passedOver === MOST_PASSED_OVER) {
      stoppedAt = String(cursor);
      break;
    }
  }
  const { items, next } = await new Page(rows, input).open(content);
  const totals = views.get(recallTotals, [agent, revision]) ?? NO_RUNS;
  return { items: items as Recall['items'], next: next ?? stoppedAt, totals };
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
