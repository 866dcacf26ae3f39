import { type Reopening, WRITES_SHOWN } from '#libs/api/routes/scheduling/queues';
import { sees } from '#libs/domain/access/caller';
import { findCall } from '#libs/domain/calls/state';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { lostItsInput } from '#libs/domain/queues/decisions';
import type { Case } from '#libs/domain/queues/state';
import { presentCall } from '../../apps/server/features/tools/calls.js';
import type { QueryContext } from '../../apps/server/platform/bus/endpoint.js';
import { writesOfCase } from './projection.js';

export function presentReopening({ views, caller }: QueryContext, found: Case): Sealable<Reopening> {
  const { id, queue, status, settled, position } = found;
  const made = views.list(writesOfCase, { where: { case: id }, descending: true, limit: WRITES_SHOWN + 1 });
  const writes = made
    .slice(0, WRITES_SHOWN)
    .map(({ record }) => findCall(views, record.call))
    .filter(({ agent }) => sees(caller, agent))
    .map((call) => {
      const { reply, ...write } = presentCall(call);
      return write;
    })
    .reverse();
  const erased = lostItsInput(views, found);
  return { id, queue, status, position: settled ?? position, erased, writes, writesCut: writes.length < made.length };
}
