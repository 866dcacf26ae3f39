import { Inject } from '@nestjs/common';
import { SentConfiguration } from '#libs/api/fields';
import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { faultsOf } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';
import { type Conflict, type Keep, mergeConfigurations } from '#libs/configuration/merge';
import { conflictWithoutSource } from '#libs/configuration/withheld';
import { sourceHidden } from '#libs/domain/audit/source';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { requireStillActive } from '#libs/domain/releases/activation';
import { openDraft } from '#libs/domain/revisions/drafts';
import { mergeSources, rebase, type Rebased } from '#libs/domain/revisions/rebase';
import { requireHash } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { command, type Preparation } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates, hashOfEdits, requireSource } from './candidate.js';
import { theRevision } from './revisions.js';

@Handlers()
export class RebaseHandler {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly rebaseDraft = command(routes.rebaseDraft, {
    permission: 'edit',
    prepare: (preparation, input) => this.merge(preparation, input),
    decide: (context, { agent, revision }, rebased) => rebase(context, agent, revision, rebased),
    answer: theRevision,
  });

  /** It runs again if a save, an edit, an activation or an erasure comes before the command's turn. */
  private async merge(preparation: Preparation, input: InputOf<typeof routes.rebaseDraft>): Promise<Rebased> {
    const { caller, content, keys, rely } = preparation;
    const { agent, revision, config: sent, baseVersion, keep = [], hash, ifActive } = input;
    if (!sent !== !baseVersion) throw new Refusal('invalid', 'Send `config` and `baseVersion` together, or neither.');
    // Whether a line conflicts would confirm a guess at it, and a refused rebase leaves no trace.
    if (sent && content.hidesSource) throw sourceHidden('it merges only what is saved. Save on the latest version');
    if (sent) requireSource(sent);
    const { edits, production, ...sources } = rely((state) => {
      requireStillActive(state, agent, { ifActive });
      requireHash(findRevision(state, agent, revision), hash);
      return mergeSources(state, openDraft(state, agent, revision), caller.name, baseVersion);
    });
    const open = async (seal: string): Promise<object> => (await content.openWhole(sealed<object>(seal))) ?? {};

    // `keep` counts through both merges.
    const conflicts: Conflict[] = [];
    const merged = async (base: string, mine: object, theirs: string): Promise<object> => {
      const rest: Keep = typeof keep === 'string' ? keep : keep.slice(conflicts.length);
      const result = mergeConfigurations({ base: await open(base), mine, theirs: await open(theirs) }, rest);
      for (const conflict of result.conflicts) conflicts.push(conflict);
      if (!result.settled) throw mergeConflict(conflicts, content.hidesSource);
      return result.config;
    };

    const savesEdits = !sent && edits?.stale;
    let config = await open(sources.draft);
    if (sent && sources.sentBase) config = await merged(sources.sentBase, sent, sources.draft);
    if (savesEdits) config = await merged(edits.base, await open(edits.config), sources.draft);
    if (production) config = await merged(production.base, config, production.active);
    const { error } = SentConfiguration.safeParse(config);
    if (error) throw refusalOf('invalid-configuration', faultsOf(error, ['config']), 'The merge was not saved. ');
    const candidate = await this.candidates.prepare(preparation, config);
    if (!edits || savesEdits) return { candidate };

    // Other edits stay unsaved. They move on to the new version if they can, and else stay as they are.
    const mine = await open(edits.config);
    const moved = mergeConfigurations({ base: await open(edits.base), mine, theirs: candidate.config });
    const kept = moved.settled ? { config: moved.config } : { config: mine, baseVersion: edits.baseVersion };
    return { candidate, edits: { ...kept, hash: hashOfEdits(keys, kept.config) } };
  }
}

function mergeConflict(conflicts: Conflict[], hidesSource: boolean): Refusal {
  const fields = [...new Set(conflicts.map(({ field }) => field))].join(', ');
  const listed = conflicts.slice(0, LIMITS.listItems);
  return new Refusal(
    'merge-conflict',
    `Both sides changed the same part of ${fields}, so nothing was saved. Say which side to \`keep\` in each conflict.`,
    { conflicts: hidesSource ? listed.map(conflictWithoutSource) : listed },
  );
}
