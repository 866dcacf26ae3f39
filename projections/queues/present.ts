import { type Case as ShownCase, type Reopening, WRITES_SHOWN } from '#libs/api/routes/scheduling/queues';
import { type Caller, sees } from '#libs/domain/access/caller';
import { findCall } from '#libs/domain/calls/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { lostItsInput } from '#libs/domain/queues/decisions';
import type { Case } from '#libs/domain/queues/state';
import type { ViewContext } from '#libs/projection-runner/query';
import { presentLabels } from '#projections/runs/present-labels';
import { presentCall } from '#projections/tools/present';
import { writesOfCase } from './projection.js';

export function presentCase(caller: Caller, found: Case): Sealable<ShownCase> {
  const { id, queue, status, priority, addedBy, addedAt } = found;
  const last = found.last && sees(caller, found.last.agent) ? found.last : undefined;
  return {
    id,
    queue,
    status,
    priority,
    input: sealed(found.input),
    ...presentLabels(found.labels),
    run: last?.run ?? null,
    agent: last?.agent ?? null,
    revision: last?.revision ?? null,
    postponedUntil: found.postponedUntil ?? null,
    heldFor: found.heldFor ?? null,
    addedBy,
    addedAt,
  };
}

export function presentReopening({ views, caller }: ViewContext, found: Case): Sealable<Reopening> {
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
