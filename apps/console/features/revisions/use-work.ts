import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useEffect, useEffectEvent } from 'react';
import { isRefusal } from '#libs/api/client';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import { sameValue } from '#libs/configuration/normalise';
import type { Configuration } from '#libs/configuration/schema';
import { useOwnStorage, useSession } from '../../base/api/session.js';
import { useStored } from '../../base/api/stored.js';

const PAUSE_IN_TYPING_MILLISECONDS = 700;
const RETRY_MILLISECONDS = 3000;

export interface Typed {
  config: Configuration;
  baseVersion: number;
}

export interface Work extends Typed {
  /** It differs from the saved version. */
  unsaved: boolean;
  /** Only this browser has it so far. */
  unsent: boolean;
  /** Why the server would not keep the edits. */
  unkept: Error | null;
  refusal: Error | null;
  saving: boolean;
  type: (config: Configuration, baseVersion?: number) => void;
  save: () => void;
  discard: () => Promise<void>;
}

export const typedKey = (agent: string, revision: number): string => `typed/${agent}/${revision}`;

/**
 * A member's work on a revision. Each keystroke goes to the browser's storage, and leaves it only once the server has
 * it, as edits or as a version. So a reload, a refusal or a lost connection loses nothing.
 */
export function useWork(revision: Revision, saved: Configuration, edits: Edits | null): Work {
  const { client, connected } = useSession();
  const cache = useQueryClient();
  const ofRevision = { agent: revision.agent, revision: revision.number };
  const key = typedKey(revision.agent, revision.number);
  const storage = useOwnStorage<Typed>(key);
  const typed = useStored(storage);
  const kept = edits?.differs && edits.config ? (edits as unknown as Typed) : undefined;
  const { config, baseVersion } = typed ?? kept ?? { config: saved, baseVersion: revision.version };

  /** A read that began before the change would bring the old text back. */
  async function show(name: 'getEdits' | 'getRevision', answer: Edits | Revision | null): Promise<void> {
    await cache.cancelQueries({ queryKey: [name, ofRevision] });
    cache.setQueryData([name, ofRevision], answer);
  }

  // One scope, so that these reach the server in the order in which they were made.
  const scope = { id: key };
  const keeping = useMutation({
    scope,
    async mutationFn() {
      const sent = storage.get();
      if (!sent) return;
      await show('getEdits', await client.putEdits({ ...ofRevision, ...sent }));
      await rendered();
      if (storage.get() === sent) storage.set(undefined);
    },
  });
  const saving = useMutation({
    scope,
    async mutationFn(sent: Typed) {
      const answer = await client.saveRevision({ ...ofRevision, config: sent.config, ifMatch: `${sent.baseVersion}` });
      await Promise.all([show('getRevision', answer), show('getEdits', null)]);
      await rendered();
      const since = storage.get();
      const more = since && !sameValue(since.config, sent.config);
      storage.set(more ? { config: since.config, baseVersion: answer.version } : undefined);
    },
    onSettled: () => void cache.invalidateQueries(),
  });
  const discarding = useMutation({
    scope,
    async mutationFn() {
      if (edits || revision.open) await client.discardEdits(ofRevision);
      await show('getEdits', null);
      storage.set(undefined);
    },
    onSuccess: () => [saving, keeping].forEach(({ reset }) => reset()),
  });

  const { mutate: keep, error: failure } = keeping;
  const due = connected && revision.open && typed;
  useEffect(() => {
    if (!due) return;
    const timer = setTimeout(keep, PAUSE_IN_TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [due, keep]);
  // Text left behind in this browser would later overwrite what was typed elsewhere since.
  const keepOnLeaving = useEffectEvent(() => due && keep());
  useEffect(() => () => void keepOnLeaving(), []);
  useEffect(() => {
    if (!failure || isRefusal(failure)) return;
    const timer = setTimeout(keep, RETRY_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [failure, keep]);

  return {
    config,
    baseVersion,
    unsaved: !sameValue(config, saved),
    unsent: typed !== undefined,
    unkept: isRefusal(failure) ? failure : null,
    refusal: saving.error,
    saving: saving.isPending,
    type: (next, base = baseVersion) => storage.set({ config: next, baseVersion: base }),
    save: () => saving.mutate({ config, baseVersion }),
    discard: () => discarding.mutateAsync(),
  };
}

/** The cache tells React of an answer in a later task. Until then the typed text must stand in for it. */
function rendered(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
