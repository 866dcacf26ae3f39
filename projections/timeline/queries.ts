import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { type Caller, inReach } from '#libs/domain/access/caller';
import { Page, sliceOf } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { CHANGE_TYPES } from './changes.js';
import { entriesUpTo } from './entries.js';
import { presentEvent } from './present.js';
import { timeline } from './projection.js';
import type { TimelineFilter } from './search.js';
import { positionsWithin } from './window.js';

export function filterFor(
  caller: Caller,
  { agent, run, subject, type, only, actor }: InputOf<Routes['listEvents']>,
): TimelineFilter {
  const ofRun = run === undefined ? undefined : `run/${run}`;
  const contradictory = ofRun !== undefined && subject !== undefined && subject !== ofRun;
  const types = only ? CHANGE_TYPES.filter((change) => [type ?? change].flat().includes(change)) : type;
  return { agent: inReach(caller, agent), subject: contradictory ? [] : (subject ?? ofRun), type: types, actor };
}

export const eventQueries = queriesOn([timeline], {
  async listEvents(context, input) {
    const { views, caller } = context;
    const slice = sliceOf(input, positionsWithin(views, input));
    const { entries, isWhole } = await entriesUpTo(LIMITS.pageBytes, context, filterFor(caller, input), slice);
    return new Page(
      entries.map((entry) => ({ cursor: entry.position, item: presentEvent(entry, caller) })),
      input,
      !isWhole,
    );
  },
});
