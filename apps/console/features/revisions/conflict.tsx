import type { ReactNode } from 'react';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { diffConfigurations } from '#libs/configuration/diff';
import { mergeConfigurations } from '#libs/configuration/merge';
import type { Three } from '#libs/configuration/merge-lines';
import type { Configuration } from '#libs/configuration/schema';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { Button } from '../../base/ui/button.js';
import { Conflicts, useChoices } from '../../base/ui/conflicts.js';
import { Diff } from '../../base/ui/difference.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import type { Work } from './use-work.js';

interface SavedMeanwhileProps {
  revision: Revision;
  theirs: Configuration;
  work: Work;
}

/** Somebody saved the draft while this member had edits of it. */
export function SavedMeanwhile({ revision: { agent, number, version }, theirs, work }: SavedMeanwhileProps): ReactNode {
  const named = useNaming();
  const ofRevision = { agent, revision: number };
  const savedBy = useRead('getVersion', { ...ofRevision, version }).data?.savedBy ?? 'Somebody';
  return (
    <Loaded reading={useRead('getVersion', { ...ofRevision, version: work.baseVersion })}>
      {({ config }) => {
        const base = config ?? { instructions: '' };
        return (
          <Merge
            title={`${named(savedBy)} saved version ${version} while you were editing.`}
            other={`Version ${version}`}
            configs={{ base, mine: work.config, theirs }}
            onMerged={(merged) => work.type(() => merged, version)}
          >
            <Diff changes={diffConfigurations(base, theirs)} />
          </Merge>
        );
      }}
    </Loaded>
  );
}

interface MergeProps {
  title: string;
  /** What the other side is called. */
  other: string;
  configs: Three<Configuration>;
  onMerged: (config: Configuration) => void;
  children?: ReactNode;
}

export function Merge({ title, other, configs, onMerged, children }: MergeProps): ReactNode {
  const { conflicts } = mergeConfigurations(configs);
  const choices = useChoices(conflicts);
  const keep = (
    <Button disabled={!choices.complete} onClick={() => onMerged(mergeConfigurations(configs, choices.keep).config)}>
      Keep my edits on top of it
    </Button>
  );
  return (
    <section className="card padded stack" aria-label="The other version">
      <Notice tone="danger" actions={keep}>
        <b>{title}</b> Your text is kept.{' '}
        {conflicts.length > 0
          ? 'Both changed what follows. Choose what to keep of each, and the rest is merged.'
          : 'The changes do not overlap, so both will stand.'}
      </Notice>
      <Conflicts conflicts={conflicts} choices={choices} mine="Mine" theirs={other} />
      {children}
    </section>
  );
}
