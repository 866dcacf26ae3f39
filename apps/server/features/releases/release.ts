import { routes } from '#libs/api/routes';
import { changesOfRelease, RELEASE_VIEWS } from '#projections/releases/release';
import { query } from '../../platform/bus/endpoint.js';
import { Tagged } from '../../platform/bus/tagged.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { isAmong } from '../../platform/http/entity-tags.js';
import { ReleaseCache } from './release-cache.js';

@Handlers()
export class ReleaseHandler {
  readonly getRelease = query(routes.getRelease, {
    permission: ['readAgents', 'claim'],
    views: RELEASE_VIEWS,
    async answer({ views, caller, workspace }, { agent, ifNoneMatch }) {
      const { tag, fields } = await workspace.attachOnce(ReleaseCache).read(views, caller, agent);
      const json = isAmong(tag, ifNoneMatch) ? null : `{"position":${views.position},${fields}}`;
      return new Tagged(tag, json, () => changesOfRelease(agent));
    },
  });
}
