import { routes } from '#libs/api/routes';
import type { Release } from '#libs/api/routes/releases/release';
import { may } from '#libs/domain/access/caller';
import { activeRevision } from '#libs/domain/revisions/state';
import {
  changesOfRelease,
  presentRelease,
  RELEASE_VIEWS,
  releaseOf,
  tagOfRelease,
} from '#projections/releases/release';
import { presentRevision } from '#projections/revisions/present';
import { revisionsView } from '#projections/revisions/projection';
import { query } from '../../platform/bus/endpoint.js';
import { Tagged } from '../../platform/bus/tagged.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { isAmong, tagOfRevision } from '../../platform/http/entity-tags.js';
import { LiveAnswers } from './live-answers.js';

/** The two reads that an agent makes before each run. */
@Handlers()
export class ReleaseHandler {
  readonly getActiveRevision = query(routes.getActiveRevision, {
    permission: 'readAgents',
    views: [revisionsView],
    async answer({ views, caller, workspace }, { agent }) {
      const key = `active ${agent} ${caller.agents?.join() ?? '*'}`;
      const { tag, json } = await workspace.attachOnce(LiveAnswers).read(views, key, async () => {
        const revision = activeRevision(views, agent);
        const answer = await workspace.content.open<object>(presentRevision(views, revision, caller));
        return { tag: tagOfRevision(revision), json: JSON.stringify(answer) };
      });
      return new Tagged(tag, json);
    },
  });

  readonly getRelease = query(routes.getRelease, {
    permission: ['readAgents', 'claim'],
    views: RELEASE_VIEWS,
    async answer({ views, caller, workspace }, { agent, ifNoneMatch }) {
      const withheld = workspace.content.hidesSource && !may(caller, 'claim');
      const key = `release ${agent} ${withheld} ${caller.agents?.join() ?? '*'}`;
      // The position moves with every event, so what is kept is the JSON that follows it.
      const { tag, json: rest } = await workspace.attachOnce(LiveAnswers).read(views, key, async () => {
        const release = releaseOf(views, agent);
        const { position, ...fields } = await workspace.content.open<Release>(presentRelease(views, release, caller));
        return { tag: tagOfRelease(views, release, withheld), json: JSON.stringify(fields).slice(1) };
      });
      const json = isAmong(tag, ifNoneMatch) ? null : `{"position":${views.position},${rest}`;
      return new Tagged(tag, json, () => changesOfRelease(agent));
    },
  });
}
