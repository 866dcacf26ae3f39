import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries.js';
import { useParameter } from '../shell/addresses.js';
import { Empty } from '../ui/empty.js';
import { Loaded, More } from '../ui/loaded.js';
import { Page } from '../ui/section.js';
import { Segments } from '../ui/segments.js';
import { ApprovalCard } from './approval-card.js';

export function Approvals(): ReactNode {
  const [show, setShow] = useParameter('show');
  const approvals = usePages('listApprovals', show ? { order: 'desc', limit: 20 } : { status: 'pending', limit: 20 });
  return (
    <Page title="Approvals">
      <div className="stack">
        <Segments
          label="Show"
          value={show}
          onChange={setShow}
          options={[
            [undefined, 'Pending'],
            ['all', 'All'],
          ]}
        />
        <Loaded reading={approvals}>
          {(all) =>
            all.length > 0 ? (
              all.map((approval) => <ApprovalCard key={approval.id} approval={approval} />)
            ) : (
              <div className="card">
                <Empty icon={CheckCheck} title={show ? 'No call has asked for approval' : 'Nothing is waiting'}>
                  A call waits here when its tool is behind a gate, or its test run is supervised.
                </Empty>
              </div>
            )
          }
        </Loaded>
        <More of={approvals} />
      </div>
    </Page>
  );
}
