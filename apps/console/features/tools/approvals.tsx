import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../../base/api/queries.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Page, Section } from '../../base/ui/section.js';
import { ApprovalCard } from './approval-card.js';

export function Approvals(): ReactNode {
  const pending = usePages('listApprovals', { status: 'pending', limit: 20 });
  const latest = usePages('listApprovals', { order: 'desc', limit: 10 });
  const decided = latest.data?.filter(({ status }) => status !== 'pending') ?? [];
  return (
    <Page title="Approvals">
      <div className="stack">
        <Loaded reading={pending}>
          {(all) =>
            all.length > 0 ? (
              all.map((approval) => <ApprovalCard key={approval.id} approval={approval} />)
            ) : (
              <div className="card">
                <Empty icon={CheckCheck} title="Nothing is waiting">
                  A call waits here when its tool is behind a gate, or its test run is supervised.
                </Empty>
              </div>
            )
          }
        </Loaded>
        <More of={pending} />
      </div>
      {decided.length > 0 && (
        <Section title="Earlier">
          {decided.map((approval) => (
            <ApprovalCard key={approval.id} approval={approval} />
          ))}
          <More of={latest} />
        </Section>
      )}
    </Page>
  );
}
