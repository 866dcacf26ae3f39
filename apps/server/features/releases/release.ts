import { routes } from '#libs/api/routes';
import { may } from '#libs/domain/access/caller';
import {
  changesOfRelease,
  presentRelease,
  RELEASE_VIEWS,
  releaseOf,
  tagOfRelease,
} from '#projections/releases/release';
import { query } from '../../platform/bus/endpoint.js';
import { Tagged } from '../../platform/bus/tagged.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { isAmong } from '../../platform/http/entity-tags.js';

@Handlers()
export class ReleaseHandler {
  readonly getRelease = query(routes.getRelease, {
    permission: ['readAgents', 'claim'],
    views: RELEASE_VIEWS,
    answer({ views, caller, workspace }, { agent, ifNoneMatch }) {
      const release = releaseOf(views, agent);
      const tag = tagOfRelease(views, release, workspace.content.hidesSource && !may(caller, 'claim'));
      const answer = isAmong(tag, ifNoneMatch) ? null : presentRelease(views, release, caller);
      return new Tagged(tag, answer, () => changesOfRelease(agent));
    },
  });
}
