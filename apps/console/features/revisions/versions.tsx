import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { useNaming } from '../../base/api/people.js';
import { usePages } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { proposalAddress, revisionAddress } from '../../base/ui/addresses.js';
import { Action } from '../../base/ui/button.js';
import { Dialog, Opener } from '../../base/ui/dialog.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Facts } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { VersionViewer } from './version-viewer.js';

export function Versions({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  const named = useNaming();
  const { agent, number, description, approvedBy, activatedBy, provenance, hash } = revision;
  const [, navigate] = useLocation();
  const edits = useMay('edit');
  const versions = usePages('listVersions', { agent, revision: number, order: 'desc', limit: 30 });
  return (
    <Dialog title={`Versions of revision ${number}`} onClose={onClose}>
      <div className="stack">
        <Facts
          facts={{
            Description: description,
            'Approved by': named(approvedBy),
            'Activated by': named(activatedBy),
            Commit: provenance && `${provenance.commit.slice(0, 10)} ${provenance.subject}`,
            Proposal: revision.proposal && (
              <Link href={proposalAddress(agent, revision.proposal)}>The conversation</Link>
            ),
            Hash: <code>{hash}</code>,
          }}
        />
        <Loaded reading={versions}>
          {(all) => (
            <ol className="card list">
              {all.map(({ version, savedBy, savedAt }) => (
                <li key={version} className="row">
                  <div className="grow">
                    <b>Version {version}</b>
                    <p className="hint">
                      {named(savedBy)}, <Time at={savedAt} />
                    </p>
                  </div>
                  <Opener label="Open" name={`Open version ${version}`}>
                    {(close) => <VersionViewer of={{ agent, revision: number, version }} onClose={close} />}
                  </Opener>
                  {edits && (
                    <Action
                      change={async (client) => {
                        const draft = await client.forkRevision({
                          agent,
                          from: number,
                          fromVersion: version,
                          keepBase: true,
                        });
                        onClose();
                        navigate(revisionAddress(agent, draft.number));
                      }}
                    >
                      Restore as a draft
                    </Action>
                  )}
                </li>
              ))}
            </ol>
          )}
        </Loaded>
        <More of={versions} />
      </div>
    </Dialog>
  );
}
