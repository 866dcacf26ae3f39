import { routes } from '#libs/api/routes';
import type { Configuration } from '#libs/configuration/schema';
import { type Caller, sees } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { lastActiveAt } from '#libs/domain/releases/release';
import { createStagingCopy, deploy, linkOf } from '#libs/domain/releases/staging';
import { difference } from '#libs/domain/revisions/difference';
import { requireHash } from '#libs/domain/revisions/review';
import { activeRevision, findVersion } from '#libs/domain/revisions/state';
import { accessView } from '#projections/access/projection';
import { presentAgent } from '#projections/agents/present';
import { presentStarted } from '#projections/releases/present-rollout';
import { previewRelease } from '#projections/releases/wiring-preview';
import { revisionsView } from '#projections/revisions/projection';
import { schedulingView } from '#projections/scheduling/projection';
import { presentTriedBefore } from '#projections/trials/present';
import { trialsView } from '#projections/trials/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { presentSwitch } from './activation.js';
import { prepareNote } from './note.js';

function requireInReach(caller: Caller, agent: string, what: string): void {
  if (sees(caller, agent)) return;
  throw new Refusal('forbidden', `This token is scoped to named agents, and ${what} is not one of them.`);
}

@Handlers()
export class StagingHandlers {
  readonly createStagingCopy = command(routes.createStagingCopy, {
    permission: 'edit',
    decide(context, { agent, name }) {
      requireInReach(context.caller, name, `"${name}"`);
      return createStagingCopy(context, agent, name);
    },
    answer: ({ state, caller }, { name }) => presentAgent(state, name, caller),
  });

  readonly previewDeploy = query(routes.previewDeploy, {
    permission: 'readAgents',
    views: [revisionsView, schedulingView, accessView, trialsView],
    answer({ views, caller }, { agent: copy }) {
      const { production, base } = linkOf(views, copy);
      requireInReach(caller, production, 'the agent that this is a copy of');
      const [source, active] = [activeRevision(views, copy), activeRevision(views, production)];
      const unchanged = source.hash === active.hash;
      const builtOn = lastActiveAt(views, production, base);
      const outdated = !unchanged && builtOn.number !== active.number;
      return {
        ...previewRelease(views, production, findVersion(views, source).manifest, source),
        ...(unchanged && { reviewRequired: false }),
        ...presentTriedBefore(views, caller, { agent: production, hash: source.hash }, !unchanged),
        unchanged,
        replaces: active.number,
        outdated,
        undoes: outdated ? difference(builtOn, active).diff : null,
      };
    },
  });

  readonly deployStagingCopy = command(routes.deployStagingCopy, {
    permission: 'operate',
    prepare(preparation, { agent: copy, name, description }) {
      const { production, config } = preparation.rely((state) => ({
        production: linkOf(state, copy).production,
        config: activeRevision(state, copy).config,
      }));
      requireInReach(preparation.caller, production, 'the agent that this is a copy of');
      return prepareNote(preparation, production, sealed<Configuration>(config), { name, description });
    },
    decide(context, { agent: copy, replaces, hash, guard, rollout }, note) {
      requireHash(activeRevision(context.state, copy), hash);
      return deploy(context, copy, { note, replaces, guard, rollout });
    },
    answer(context, { agent: copy, guard, rollout }, revision) {
      const wanted = { agent: linkOf(context.state, copy).production, guard, rollout };
      return { ...presentSwitch(context, wanted, revision), ...presentStarted(context, wanted, revision) };
    },
  });
}
