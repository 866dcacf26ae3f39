import type { Provenance } from '#libs/api/routes/revisions/revisions';
import type { Note } from '#libs/configuration/note';
import { type Seal, Sealed, sealed } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { findProposal } from '#libs/domain/proposals/state';
import { findRevision, type Version, versions } from '#libs/domain/revisions/state';
import { textSources, type VersionKey } from '#projections/revisions/sources';

/** A moment at which somebody wrote a configuration: a save, or a round of a proposal. */
export interface Writing {
  config: Seal;
  hash: string | undefined;
  /** The save itself, or the one that took the round in. */
  save: Version;
  member: string;
  time: string;
  proposal?: string;
  reason(): Sealed<string | null> | null;
  /** What it was a change of. */
  parent(): Writing | undefined;
  /** Where the lines that its parent lacks may have been written. */
  source(): Writing | undefined;
}

/** The revision's description, or else the subject of the commit. */
export function reasonFor(state: RecordReader, { agent, revision, provenance }: Version): Sealed<string | null> {
  const seals = [findRevision(state, agent, revision).note, provenance].filter((seal) => seal !== undefined);
  return new Sealed(seals, (pieces) => {
    const { description, subject } = Object.assign({}, ...pieces.map((piece) => piece?.value)) as Partial<
      Note & Provenance
    >;
    return description ?? subject ?? null;
  });
}

/** A fork is no writing: it only copies one. */
export function writingOf(state: RecordReader, key: VersionKey): Writing {
  let save = recorded(state, versions, key);
  while (save.copyOf) save = recorded(state, versions, [save.agent, ...save.copyOf]);
  const { agent, revision, version, config, hash, savedBy: member, savedAt: time } = save;
  return {
    config,
    hash,
    save,
    member,
    time,
    reason: () => reasonFor(state, save),
    parent: () => (version > 1 ? writingOf(state, [agent, revision, version - 1]) : undefined),
    source() {
      const source = state.get(textSources, [agent, revision, version]);
      if (!source) return undefined;
      return 'version' in source
        ? writingOf(state, source.version)
        : roundOf(state, save, source.proposal, source.round);
    },
  };
}

/** The latest round up to this one that proposed a change. */
function roundOf(state: RecordReader, save: Version, proposal: string, upTo: number): Writing | undefined {
  const round = findProposal(state, proposal).rounds.findLast(({ number, end }) => number <= upTo && end?.config);
  if (!round?.end?.config) return undefined;
  return {
    config: round.end.config,
    hash: round.end.hash,
    save,
    member: round.by,
    time: round.end.at,
    reason: () => sealed<string>(round.message),
    proposal,
    parent: () => roundOf(state, save, proposal, round.number - 1),
    source: () => undefined,
  };
}
