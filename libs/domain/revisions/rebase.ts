import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import type { RecordReader } from '../kernel/state.js';
import { appendVersion, discardEdits, type Edit, edit, openDraft } from './drafts.js';
import { activeRevision, edits, findRevision, findVersion, isOutdated, type Revision, type Version } from './state.js';

/** The configurations that a rebase merges. */
export interface MergeSources {
  draft: Seal;
  /** The version that a sent configuration builds on. */
  sentBase?: Seal;
  edits?: { config: Seal; baseVersion: number; base: Seal; stale: boolean };
  /** Only if the draft is outdated. */
  production?: { base: Seal; active: Seal };
}

export function mergeSources(state: RecordReader, draft: Revision, member: string, sentBase?: number): MergeSources {
  const readable = ({ config, revision, version }: Version): Seal => {
    if (!isErased(state, config)) return config;
    throw new Refusal(
      'content-erased',
      `Version ${version} of revision ${revision} was erased, and the merge needs it. Fork the active revision, and make your change again there.`,
    );
  };
  const own = state.get(edits, [draft.agent, draft.number, member]);
  const active = activeRevision(state, draft.agent);
  return {
    draft: readable(findVersion(state, draft)),
    sentBase: sentBase === undefined ? undefined : readable(findVersion(state, draft, sentBase)),
    edits:
      own && !isErased(state, own.config)
        ? {
            config: own.config,
            baseVersion: own.baseVersion,
            base: readable(findVersion(state, draft, own.baseVersion)),
            stale: own.baseVersion < draft.version,
          }
        : undefined,
    production: isOutdated(state, draft)
      ? { base: readable(ancestorOf(state, draft, active)), active: readable(findVersion(state, active)) }
      : undefined,
  };
}

/** What the draft and the active revision both began from. That may be a draft which has become active since. */
function ancestorOf(state: RecordReader, draft: Revision, active: Revision): Version {
  const { copyOf, base } = findVersion(state, draft, 1);
  if (copyOf?.[0] === active.number && base === draft.base) return findVersion(state, active, copyOf[1]);
  return findVersion(state, findRevision(state, draft.agent, draft.base ?? active.number));
}

/** What came of merging the sources. */
export interface Rebased {
  candidate: Candidate;
  /** The caller's edits that are no part of it, and so stay unsaved. */
  edits?: Edit;
}

/** An outdated draft gets a version even if its text stays, so that an approval is of what it now replaces. */
export function* rebase(context: Context, agent: string, revision: number, rebased: Rebased): Decision {
  const { state } = context;
  const { candidate } = rebased;
  const draft = openDraft(state, agent, revision);
  const rebasedOn = isOutdated(state, draft) ? activeRevision(state, agent).number : undefined;
  if (rebasedOn || candidate.hash !== draft.hash || candidate.faults.length > 0)
    yield* appendVersion(context, { agent, revision, version: draft.version + 1, rebasedOn }, candidate);
  yield* rebased.edits ? edit(context, agent, revision, rebased.edits) : discardEdits(context, agent, revision);
}
