import { Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { useNaming } from '../../base/api/people.js';
import { usePages } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { trialAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { Section } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { figure, shortId } from '../../base/ui/words.js';
import { TryRevision } from './tried.js';

/** An agent's trials, or those of one draft. */
export function TrialList({ agent, draft }: { agent: string; draft?: Revision }): ReactNode {
  const named = useNaming();
  const trials = usePages('listTrials', { agent, revision: draft?.number, order: 'desc', limit: draft ? 5 : 50 });
  const start = useMay('edit') && draft && (
    <Opener label="Try…" name="Try the saved version">
      {(close) => <TryRevision revision={draft} onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Trials" about="The same examples on a saved draft and on the active revision." actions={start}>
      <LoadedTable
        label="Trials"
        reading={trials}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={Scale} title="There has been no trial">
            {!draft && 'Start one from a draft in the builder, or from a proposal.'}
          </Empty>
        }
        columns={{
          Trial: ({ id }) => (
            <Link href={trialAddress(agent, id)} className="row-link mono">
              {shortId(id)}
            </Link>
          ),
          Verdict: ({ verdict }) => <Status of={verdict ?? 'running'} />,
          Tried: ({ candidate, base }) =>
            `Revision ${candidate.revision}, version ${candidate.version}, against ${base.revision}`,
          Examples: ({ size }) => figure(size),
          'Executed by': ({ executedBy }) => executedBy.map(named).join(', '),
          Started: ({ startedAt }) => <Time at={startedAt} />,
        }}
      />
    </Section>
  );
}
