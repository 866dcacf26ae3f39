import type { ReactNode } from 'react';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { changedFields, diffConfigurations } from '#libs/configuration/diff';
import type { Configuration } from '#libs/configuration/schema';
import { useRead } from '../../base/api/queries.js';
import { Button } from '../../base/ui/button.js';
import { Diff } from '../../base/ui/difference.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import type { Work } from './use-work.js';

interface ConflictProps {
  revision: Revision;
  theirs: Configuration;
  work: Work;
}

/** Somebody saved the draft while this member had edits of it. */
export function Conflict({ revision: { agent, number, version }, theirs, work }: ConflictProps): ReactNode {
  const ofRevision = { agent, revision: number };
  const savedBy = useRead('getVersion', { ...ofRevision, version }).data?.savedBy ?? 'Somebody';

  function comparedWith(base: Configuration): ReactNode {
    const mine = changedFields(base, work.config);
    const both = changedFields(base, theirs).filter((field) => mine.includes(field));
    const merged = { ...theirs, ...Object.fromEntries(mine.map((field) => [field, work.config[field]])) };
    return (
      <section className="card padded stack" aria-label="The other version">
        <Notice
          tone="danger"
          actions={<Button onClick={() => work.type(merged, version)}>Keep my edits on top of it</Button>}
        >
          <b>
            {savedBy} saved version {version} while you were editing.
          </b>{' '}
          Your text is kept.{' '}
          {both.length > 0
            ? `You both changed ${both.join(' and ')}, where yours will stand: copy in what you want of theirs.`
            : 'You changed different fields, so both changes will stand.'}
        </Notice>
        <Diff changes={diffConfigurations(base, theirs)} />
      </section>
    );
  }

  return (
    <Loaded reading={useRead('getVersion', { ...ofRevision, version: work.baseVersion })}>
      {({ config }) => comparedWith(config ?? { instructions: '' })}
    </Loaded>
  );
}
