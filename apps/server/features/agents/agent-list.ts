import { routes } from '#libs/api/routes';
import { pacer } from '#libs/clock/pacing';
import type { Configuration } from '#libs/configuration/schema';
import type { Agent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { sliceOf } from '#libs/projection-runner/page';
import type { Listed } from '#libs/projection-runner/snapshot';
import { presentAgents } from '#projections/agents/present';
import { agentList, revisionsView } from '#projections/revisions/projection';
import { query, type QueryContext } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

/** Whether one revision in production has both. A tool stands in the entry, but a model only in the content. */
async function matches(
  { views, workspace }: QueryContext,
  { name, activeRevision, split }: Agent,
  { tool, model }: { tool?: string; model?: string },
): Promise<boolean> {
  for (const number of [activeRevision, split?.candidate]) {
    if (!number) continue;
    const { manifest, config } = findVersion(views, findRevision(views, name, number));
    if (tool && !manifest.tools.includes(tool)) continue;
    if (!model) return true;
    const names = sealed(config, (saved: Configuration) => [saved.model].flat().includes(model));
    if (await workspace.content.open<boolean | null>(names)) return true;
  }
  return false;
}

@Handlers()
export class AgentListHandler {
  readonly listAgents = query(routes.listAgents, {
    permission: 'readAgents',
    views: [revisionsView],
    async answer(context, { tool, model, ...paging }) {
      const { views, caller } = context;
      const slice = { where: { agent: caller.agents }, ...sliceOf(paging) };
      if (!tool && !model) return presentAgents(views, views.list(agentList, slice), paging, caller);
      const found: Listed<Agent>[] = [];
      const pace = pacer();
      for (let { after } = slice; found.length < slice.limit;) {
        const listed = views.list(agentList, { ...slice, after });
        for (const each of listed) {
          await pace();
          if (await matches(context, each.record, { tool, model })) found.push(each);
        }
        if (listed.length < slice.limit) break;
        after = listed.at(-1)!.position;
      }
      return presentAgents(views, found, paging, caller);
    },
  });
}
