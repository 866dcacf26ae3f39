import { type ReactNode, useState } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import type { Configuration } from '#libs/configuration/schema';
import { lacksSource } from '#libs/configuration/withheld';
import { faultsIn } from '../../base/api/problems.js';
import { useOptional, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { useStored } from '../../base/api/stored.js';
import { Boundary } from '../../base/ui/boundary.js';
import { FaultsContext } from '../../base/ui/fields.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Withheld } from '../../base/ui/value.js';
import { Outdated } from '../releases/rebase.js';
import { TrialList } from '../trials/trials.js';
import { ActionBar } from './action-bar.js';
import { Banner } from './banner.js';
import { ConfigurationForm } from './configuration-form.js';
import { Merge, SavedMeanwhile } from './conflict.js';
import { LeftBehind } from './left-behind.js';
import { RevisionBar } from './revision-bar.js';
import { TestRuns } from './test-runs.js';
import { useTypedStorage } from './typed.js';
import { useWork } from './use-work.js';
import './builder.css';

/** Without a number it follows the active revision, unless somebody has typed into the one that it shows. */
export function Builder({ agent, number: chosen }: { agent: Agent; number?: number }): ReactNode {
  const [followed, follow] = useState(agent.activeRevision);
  const typed = useStored(useTypedStorage(agent.name).of(followed));
  if (followed !== agent.activeRevision && (!typed || chosen)) follow(agent.activeRevision);

  const ofRevision = { agent: agent.name, revision: chosen ?? followed };
  const [revision, edits] = [useRead('getRevision', ofRevision), useOptional('getEdits', ofRevision)];
  return (
    <div className="stack">
      <RevisionBar agent={agent} number={ofRevision.revision} revision={revision.data} />
      <LeftBehind agent={agent.name} shown={ofRevision.revision} />
      <Loaded reading={revision}>
        {(shown) => (
          <Loaded reading={edits}>
            {(own) =>
              shown.config ? (
                <Workbench key={shown.number} agent={agent} revision={shown} saved={shown.config} edits={own} />
              ) : (
                <>
                  <Banner agent={agent} revision={shown} />
                  <Withheld>This revision's configuration was erased.</Withheld>
                </>
              )
            }
          </Loaded>
        )}
      </Loaded>
    </div>
  );
}

interface WorkbenchProps {
  agent: Agent;
  revision: Revision;
  saved: Configuration;
  edits: Edits | null;
}

function Workbench({ agent, revision, saved, edits }: WorkbenchProps): ReactNode {
  const work = useWork(revision, saved, lacksSource(saved) ? null : edits);
  // A save of what is left without source would wipe the rest.
  const mayEdit = useMay('edit') && !lacksSource(saved);
  const { clash } = work;
  const stale = revision.open && !clash && work.unsaved && !work.saving && work.baseVersion < revision.version;
  return (
    <FaultsContext value={faultsIn(work.refusal)}>
      <Banner agent={agent} revision={revision} />
      {clash && (
        <Merge
          title="You changed this draft in another window too."
          other="The other window"
          configs={{ ...clash, mine: work.config }}
          onMerged={clash.settle}
        />
      )}
      {stale && <SavedMeanwhile revision={revision} theirs={saved} work={work} />}
      {revision.open && revision.outdated && !stale && <Outdated draft={revision} active={agent.activeRevision} />}
      <Boundary>
        <ConfigurationForm config={work.config} onChange={mayEdit ? work.type : undefined} revision={revision}>
          {revision.open && <TrialList agent={agent.name} draft={revision} />}
          <TestRuns revision={revision} />
        </ConfigurationForm>
      </Boundary>
      <ActionBar {...{ agent, revision, work, stale }} />
    </FaultsContext>
  );
}
