import { routes } from '#libs/api/routes';
import { inReach } from '#libs/domain/access/caller';
import { decodeEntry } from '#libs/event-log/format';
import { timeline } from '#projections/timeline/projection';
import { type Endpoint, query } from '../bus/endpoint.js';
import { Page, sliceOf } from '../content/page.js';
import { presentEvent } from './present.js';
import { positionsWithin } from './window.js';

export const eventEndpoints: Endpoint[] = [
  query(routes.listEvents, {
    permission: 'readLog',
    views: [timeline],
    async answer({ views, workspace, caller }, { agent, run, subject, type, actor, ...rest }) {
      const ofRun = run === undefined ? undefined : `run/${run}`;
      const contradictory = ofRun !== undefined && subject !== undefined && subject !== ofRun;
      const filter = { agent: inReach(caller, agent), subject: contradictory ? [] : (subject ?? ofRun), type, actor };
      const positions = views.reader(timeline).positions(filter, sliceOf(rest, positionsWithin(views, rest)));
      const entries = (await workspace.log.pick(positions)).map((text) => decodeEntry(text).event);
      return new Page(
        entries.map((entry) => ({ cursor: entry.position, item: presentEvent(entry, caller) })),
        rest,
      );
    },
  }),
];
