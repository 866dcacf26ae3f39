import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { type Caller, may, sees } from '#libs/domain/access/caller';
import { people } from '#libs/domain/access/people';
import type { Entry } from '#libs/domain/kernel/event';
import { type Piece, type Seal, type Sealable, Sealed } from '#libs/domain/kernel/sealed';
import type { ViewContext } from '#libs/projection-runner/query';
import { presentDescription } from '#projections/access/people';

function isWithheld(entry: Entry, caller: Caller): boolean {
  if (caller.content === false) return true;
  return entry.type === 'DraftEdited' && entry.actor !== caller.name && !may(caller, 'readAllEdits');
}

/** The entries that link a staging copy to production name both, and a scoped token may reach only one. */
export function withinReach(entry: Entry, caller: Caller): Entry {
  const shown = (agent: string): string => (sees(caller, agent) ? agent : '');
  if (entry.type === 'StagingCopyLinked')
    return { ...entry, data: { ...entry.data, production: shown(entry.data.production) } };
  if (entry.type === 'StagingCopyDeployed') return { ...entry, data: { ...entry.data, copy: shown(entry.data.copy) } };
  return entry;
}

/** A piece is shown whole or not at all, so that its seal can be checked. What is left of one has no salt. */
export function presentEvent(
  { views, caller }: Pick<ViewContext, 'views' | 'caller'>,
  entry: Entry,
  withContent = true,
): Sealable<LoggedEvent> {
  const named = !withContent || isWithheld(entry, caller) ? [] : Object.entries(entry.seals as Record<string, Seal>);
  const content = new Sealed(
    named.map(([, seal]) => seal),
    (pieces) =>
      Object.fromEntries(
        named.flatMap(([name], index): [string, Piece][] => (pieces[index]?.salt ? [[name, pieces[index]]] : [])),
      ),
  );
  const mayName = withContent && caller.content !== false;
  const actor = mayName && !entry.actor.startsWith('@') && views.backTo(entry.position).get(people, [entry.actor]);
  const person = actor && actor.description && { person: presentDescription(actor) };
  return { entry: withinReach(entry, caller) as LoggedEvent['entry'], content, ...(person || {}) };
}
