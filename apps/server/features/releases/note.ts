import { FIRST_NOTE, type Note, suggestNote } from '#libs/configuration/note';
import type { Configuration } from '#libs/configuration/schema';
import { agents } from '#libs/domain/agents/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { activeRevision, findRevision } from '#libs/domain/revisions/state';
import type { Preparation } from '../../platform/bus/endpoint.js';

export const NOTE_WITHOUT_DIFF: Note = {
  name: 'Change',
  description: 'What changed is not known, since a configuration was erased.',
};

/** The name and description of an activation: those given, or else written from the diff with the active revision. */
export async function prepareNote(
  { rely, content }: Preparation,
  agent: string,
  next: Sealable<Configuration | null>,
  { name, description }: Partial<Note>,
): Promise<Note> {
  if (name !== undefined && description !== undefined) return { name, description };
  const active = rely((state) => state.get(agents, [agent]) && activeRevision(state, agent).config);
  const [before, after] = await content.openWhole<(Configuration | null)[]>([sealed<Configuration>(active), next]);
  const suggested =
    active === undefined ? FIRST_NOTE : before && after ? suggestNote(before, after) : NOTE_WITHOUT_DIFF;
  return { name: name ?? suggested.name, description: description ?? suggested.description };
}

/** What the revision was called at its fork comes before the defaults. `edited` is about to be saved into it. */
export async function prepareNoteOfRevision(
  preparation: Preparation,
  agent: string,
  number: number,
  given: Partial<Note>,
  edited?: Configuration,
): Promise<Note> {
  const { config, note } = preparation.rely((state) => {
    const revision = findRevision(state, agent, number);
    return { config: revision.config, note: revision.note };
  });
  const forked = await preparation.content.open<Partial<Note> | null>(sealed<Partial<Note>>(note));
  const wanted = { name: given.name ?? forked?.name, description: given.description ?? forked?.description };
  return prepareNote(preparation, agent, edited ?? sealed<Configuration>(config), wanted);
}
