import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { type Caller, inReach } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/kernel/refusal';
import { decodeEntry } from '#libs/event-log/format';
import { Page, sliceOf } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { CHANGE_TYPES } from './changes.js';
import { entriesAt, entriesUpTo } from './entries.js';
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

export const eventQueries = queriesOn([timeline, accessView], {
  async listEvents(context, input) {
    const { views, caller } = context;
    const slice = sliceOf(input, positionsWithin(views, input));
    const { entries, isWhole } = await entriesUpTo(LIMITS.pageBytes, context, filterFor(caller, input), slice);
    return new Page(
      entries.map((entry) => ({ cursor: entry.position, item: presentEvent(context, entry, input.content) })),
      input,
      !isWhole,
    );
  },
});

export const momentQueries = queriesOn([], {
  /** A command's events are adjacent, and one may have thousands, so this takes steps that double and then halve. */
  async getMoment({ views, workspace: { log } }) {
    const [entry] = await entriesAt(log, [Math.max(views.position, 0)]);
    if (!entry || views.position < 0) throw new Refusal('not-found', 'The log had not begun by then.');
    let { position } = entry;
    for (let step = 1; step >= 1;) {
      const [later] = await log.read(position + step, 1);
      const isSameCommand = later !== undefined && decodeEntry(later).event.command === entry.command;
      if (isSameCommand) position += step;
      step = isSameCommand ? step * 2 : step / 2;
    }
    return { position, time: entry.time };
  },
});
