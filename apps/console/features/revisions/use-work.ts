import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { isRefusal } from '#libs/api/client';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import { mergeConfigurations } from '#libs/configuration/merge';
import { sameValue } from '#libs/configuration/normalise';
import type { Configuration } from '#libs/configuration/schema';
import { Intent } from '../../base/api/intent.js';
import { problemOf, useUnmended } from '../../base/api/problems.js';
import { useSession } from '../../base/api/session.js';
import { useStored } from '../../base/api/stored.js';
import { announceWarning } from '../../base/ui/toasts.js';
import { type Held, NO_EDITS, type Typed, useTypedStorage } from './typed.js';

const PAUSE_IN_TYPING_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 3000;

export interface Work {
  config: Configuration;
  baseVersion: number;
  /** It differs from the saved version. */
  unsaved: boolean;
  /** Only this browser has it so far. */
  unsent: boolean;
  /** Why the server would not keep the edits. */
  unkept: Error | null;
  /** Another window of this member's has changed the same part of what both began from. */
  clash?: { base: Configuration; theirs: Configuration; settle: (merged: Configuration) => void };
  refusal: Error | null;
  saving: boolean;
  type: (change: (config: Configuration) => Configuration, baseVersion?: number) => void;
  save: () => void;
  discard: () => Promise<void>;
}

function heldOf({ version }: Revision, saved: Configuration, edits: Edits | null): Held {
  if (edits?.differs && edits.config) return { ...edits, config: edits.config as Configuration };
  return { config: saved, baseVersion: version, tag: edits?.tag ?? NO_EDITS };
}

/** The refusal names the tag of edits that have changed. */
const areEditsStale = (error: unknown): boolean => problemOf(error)?.tag !== undefined;

/**
 * A member's work on a revision. Each keystroke goes to the window's storage, and leaves it only once the server has
 * it, as edits or as a version. So a reload, a refusal or a lost connection loses nothing. Each request names the edits
 * that it replaces, and what another window has made of them is merged in.
 */
export function useWork(revision: Revision, saved: Configuration, edits: Edits | null): Work {
  const { client, connected } = useSession();
  const cache = useQueryClient();
  const ofRevision = { agent: revision.agent, revision: revision.number };
  const { of, revisions } = useTypedStorage(revision.agent);
  const storage = of(revision.number);
  const typed = useStored(storage);
  const held = heldOf(revision, saved, edits);
  const { config, baseVersion } = typed ?? held;
  const [rival, setRival] = useState<Held>();
  const [intent] = useState(() => new Intent());

  // For requests that wait their turn, and uploads that end later.
  const shown = useRef(held);
  useLayoutEffect(() => void (shown.current = held));
  const current = (): Typed => storage.get() ?? { ...shown.current, over: shown.current };

  /** A read that began before the change would bring the old text back. */
  async function show(name: 'getEdits' | 'getRevision', answer: Edits | Revision | null): Promise<void> {
    await cache.cancelQueries({ queryKey: [name, ofRevision] });
    cache.setQueryData([name, ofRevision], answer);
  }

  /** The server has `sent` now. Whatever was typed since goes on top of that. */
  function delivered(sent: Configuration, over: Held): void {
    const since = storage.get();
    storage.set(since && !sameValue(since.config, sent) ? onTopOf(over, since.config) : undefined);
  }

  function onTopOf(over: Held, merged: Configuration): Typed {
    return { config: merged, baseVersion: Math.max(current().baseVersion, over.baseVersion), over };
  }

  async function mergeOtherWindow(): Promise<void> {
    const own = await client.getEdits(ofRevision).catch((error: unknown) => {
      if (problemOf(error)?.code === 'not-found') return null;
      throw error;
    });
    const latest = await client.getRevision(ofRevision);
    const theirs = heldOf(latest, latest.config ?? saved, own);
    const { config: mine, over = theirs, sent } = current();
    const base = sameValue(sent, theirs.config) ? theirs.config : over.config;
    const merged = mergeConfigurations({ base, mine, theirs: theirs.config });
    if (merged.settled) storage.set(onTopOf(theirs, merged.config));
    else setRival(theirs);
  }

  // One scope, so that these reach the server in the order in which they were made.
  const scope = { id: JSON.stringify(ofRevision) };
  const keeping = useMutation({
    scope,
    async mutationFn() {
      const sent = storage.get();
      if (!sent) return;
      try {
        const wanted = { config: sent.config, baseVersion: sent.baseVersion, ifMatch: sent.over?.tag };
        // No Idempotency-Key: a repeat must hear that another window came in between, which the tag tells it.
        const answer = await client.putEdits({ ...ofRevision, ...wanted });
        await show('getEdits', answer);
        await rendered();
        delivered(sent.config, { ...answer, config: sent.config });
      } catch (error) {
        if (areEditsStale(error)) return mergeOtherWindow();
        const since = storage.get();
        if (since && !since.sent && !isRefusal(error)) storage.set({ ...since, sent: sent.config });
        throw error;
      }
    },
  });
  const saving = useMutation({
    scope,
    async mutationFn() {
      const sent = current();
      const wanted = { config: sent.config, ifMatch: `${sent.baseVersion}`, ifEdits: sent.over?.tag };
      const answer = await intent.attempt(client, (keyed) => keyed.saveRevision({ ...ofRevision, ...wanted }));
      await Promise.all([show('getRevision', answer), show('getEdits', null)]);
      await rendered();
      delivered(sent.config, { config: sent.config, baseVersion: answer.version, tag: NO_EDITS });
    },
    onError(error) {
      if (areEditsStale(error)) announceWarning('Nothing was saved: you changed this draft in another window too.');
    },
    onSettled: () => void cache.invalidateQueries(),
  });
  const discarding = useMutation({
    scope,
    async mutationFn() {
      try {
        const wanted = { ...ofRevision, ifMatch: current().over?.tag };
        if (edits || revision.open) await intent.attempt(client, (keyed) => keyed.discardEdits(wanted));
        await show('getEdits', null);
      } catch (error) {
        if (!areEditsStale(error)) throw error;
        announceWarning('Your edits from another window are kept.');
      }
      storage.set(undefined);
      setRival(undefined);
    },
    onSuccess: () => [saving, keeping].forEach(({ reset }) => reset()),
  });

  const refusal = useUnmended(saving.error, { config });
  const { mutate: keep, error: failure } = keeping;
  const clash = revision.open && typed?.over && rival && { base: typed.over.config, rival };
  const due = connected && revision.open && !clash && typed;
  useEffect(() => {
    if (!due) return;
    const timer = setTimeout(keep, PAUSE_IN_TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [due, keep]);
  const keepOnLeaving = useEffectEvent(() => due && keep());
  useEffect(() => () => void keepOnLeaving(), []);
  useEffect(() => {
    if (!failure || isRefusal(failure)) return;
    const timer = setTimeout(keep, RETRY_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [failure, keep]);

  const unsaved = !sameValue(config, saved);
  return {
    config,
    baseVersion,
    unsaved,
    unsent: typed !== undefined,
    unkept: isRefusal(failure) ? failure : null,
    clash: clash
      ? {
          base: clash.base,
          theirs: clash.rival.config,
          settle(merged) {
            storage.set(onTopOf(clash.rival, merged));
            setRival(undefined);
          },
        }
      : undefined,
    // A save whose answer was lost may turn out to have been made.
    refusal: unsaved ? (refusal ?? null) : null,
    saving: saving.isPending,
    type(change, base) {
      const before = current();
      storage.set({ ...before, config: change(before.config), baseVersion: base ?? before.baseVersion });
      const others = (revisions.get() ?? []).filter((number) => number !== revision.number && of(number).get());
      revisions.set([...others, revision.number]);
    },
    save: () => saving.mutate(),
    discard: () => discarding.mutateAsync(),
  };
}

/** The cache tells React of an answer in a later task. Until then the typed text must stand in for it. */
function rendered(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
