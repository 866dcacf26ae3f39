import type * as api from '#libs/api/routes/revisions/revisions';
import type { Note } from '#libs/configuration/note';
import type { Configuration } from '#libs/configuration/schema';
import { type Caller, sees } from '#libs/domain/access/caller';
import type { StoredFile } from '#libs/domain/files/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type SealableFields, sealed, Sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import {
  edits,
  findRevision,
  findVersion,
  isOpenDraft,
  isOutdated,
  type Revision,
  tagOf,
  type Version,
} from '#libs/domain/revisions/state';
import { isUnknownTool, unenforcedAmong } from '#libs/domain/tools/catalog';

export function presentSummary(
  state: RecordReader,
  revision: Revision,
  caller: Pick<Caller, 'agents'>,
): SealableFields<api.RevisionSummary> {
  return {
    agent: revision.agent,
    number: revision.number,
    state: revision.state,
    abandoned: revision.abandoned ?? false,
    open: isOpenDraft(revision),
    outdated: isOutdated(state, revision),
    version: revision.version,
    hash: revision.hash,
    name: sealed(revision.note, ({ name }: Note) => name),
    description: sealed(revision.note, ({ description }: Note) => description),
    provenance: sealed<api.Provenance>(revision.provenance),
    forkedFrom: revision.forkedFrom ?? null,
    deployedFrom: revision.deployedFrom && sees(caller, revision.deployedFrom.copy) ? revision.deployedFrom : null,
    proposal: revision.proposal ?? null,
    createdBy: revision.createdBy,
    createdAt: revision.createdAt,
    savedBy: revision.savedBy,
    approvedBy: revision.approval?.by ?? null,
    approvedAt: revision.approval?.at ?? null,
    firstActivated: (revision.activation && revision.firstActivated) ?? null,
    activatedBy: revision.activation?.by ?? null,
    activatedAt: revision.activation?.at ?? null,
  };
}

export function presentRevision(
  state: RecordReader,
  revision: Revision,
  caller: Pick<Caller, 'agents'>,
): SealableFields<api.Revision> {
  const { manifest } = findVersion(state, revision);
  const { tools, gates } = manifest;
  return Object.assign(presentSummary(state, revision, caller), {
    config: sealed<Configuration>(revision.config),
    unknownTools: [...new Set([...tools, ...gates].filter((tool) => isUnknownTool(state, manifest, tool)))],
    unenforced: unenforcedAmong(state, manifest),
  });
}

export function presentVersion({ version, hash, savedBy, savedAt, provenance }: Version): SealableFields<api.Version> {
  return { version, hash, savedBy, savedAt, provenance: sealed<api.Provenance>(provenance) };
}

export function presentEdits(
  state: RecordReader,
  agent: string,
  number: number,
  member: string,
): SealableFields<api.Edits> {
  const revision = findRevision(state, agent, number);
  const own = state.get(edits, [agent, number, member]);
  if (!own) throw new Refusal('not-found', `You have no unsaved edits of revision ${number}.`);
  return {
    config: sealed<Record<string, unknown>>(own.config),
    tag: tagOf(own),
    baseVersion: own.baseVersion,
    editedAt: own.editedAt,
    differs: own.hash !== revision.hash,
    savedSince: own.baseVersion !== revision.version,
  };
}

export function bytesOf({ id, chunks }: StoredFile): Sealed<Buffer> {
  return new Sealed(chunks, (pieces) => {
    if (pieces.includes(undefined)) throw new Refusal('content-erased', `File ${id} was erased.`);
    return Buffer.concat(pieces.map((piece) => Buffer.from(piece?.value as string, 'base64')));
  });
}
