import type { LoggedEvent } from '#libs/api/routes/events';
import { type Caller, may } from '#libs/domain/access/caller';
import type { Event } from '#libs/domain/events';
import { type Piece, type Seal, type Sealable, Sealed } from '#libs/domain/sealed';

function isWithheld(entry: Event, caller: Caller): boolean {
  return entry.type === 'DraftEdited' && entry.actor !== caller.name && !may(caller, 'readAllEdits');
}

/** A piece is shown whole or not at all, so that its seal can be checked. What is left of one has no salt. */
export function presentEvent(entry: Event, caller: Caller): Sealable<LoggedEvent> {
  const named = isWithheld(entry, caller) ? [] : Object.entries(entry.seals as Record<string, Seal>);
  const content = new Sealed(
    named.map(([, seal]) => seal),
    (pieces) =>
      Object.fromEntries(
        named.flatMap(([name], index): [string, Piece][] => (pieces[index]?.salt ? [[name, pieces[index]]] : [])),
      ),
  );
  return { entry: entry as LoggedEvent['entry'], content };
}
