import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { useRead } from '../../base/api/queries.js';
import { agentAddress, runAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { Table } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { asText } from '../../base/ui/value.js';
import { shortId } from '../../base/ui/words.js';
import { MissedCriteria, VerdictBadge } from '../runs/verdicts.js';

export function TestRuns({ revision: { agent, number: revision } }: { revision: Revision }): ReactNode {
  const runs = useRead('listRuns', { agent, revision, source: 'test', order: 'desc', limit: 20 });
  const replayed = runs.data?.items.some(({ replayOf }) => replayOf) ?? false;
  return (
    <Section
      id="tests"
      title="Tests"
      actions={
        runs.data?.next && <Link href={agentAddress(agent, `/runs?group=test&revision=${revision}`)}>All of them</Link>
      }
      about="They stay out of production figures."
    >
      <Loaded reading={runs}>
        {({ items }) => (
          <Table
            label="Test runs"
            rows={items}
            keyOf={({ id }) => id}
            empty={<Empty icon={FlaskConical} title="This revision has not been tested" />}
            columns={{
              Run: ({ id }) => (
                <Link href={runAddress(id)} className="row-link mono">
                  {shortId(id)}
                </Link>
              ),
              Status: (run) => (
                <div className="row">
                  <Status of={run.status} />
                  <VerdictBadge run={run} />
                </div>
              ),
              Missed: ({ id, issues }) => !!issues?.length && <MissedCriteria run={id} />,
              'Replay of':
                replayed &&
                (({ replayOf }) =>
                  replayOf && (
                    <Link href={runAddress(replayOf)} className="mono">
                      {shortId(replayOf)}
                    </Link>
                  )),
              Version: ({ version }) => version,
              Output: ({ output }) => output !== null && <span className="excerpt clip">{asText(output)}</span>,
              Requested: ({ requestedAt }) => <Time at={requestedAt} />,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
