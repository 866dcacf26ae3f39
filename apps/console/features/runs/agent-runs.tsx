import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { runAddress } from '../../base/ui/addresses.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { InputField } from '../../base/ui/input-field.js';
import { Section } from '../../base/ui/section.js';
import { VariableFields } from '../../base/ui/variable-fields.js';
import { ApprovalCard } from '../tools/approval-card.js';
import { Calls } from '../tools/calls.js';
import { RunList } from './run-list.js';

export function AgentRuns({ agent: { name: agent, mode, activeRevision } }: { agent: Agent }): ReactNode {
  const [, navigate] = useLocation();
  const approvals = useRead('listApprovals', { agent, status: 'pending', limit: 10 }).data?.items ?? [];
  const unknown = useRead('listWrites', { agent, status: 'unknown', limit: 10 }).data?.items ?? [];
  const start = useMay('operate') && (
    <Opener label="Start a run">
      {(close) => (
        <FormDialog
          title={`Start a run of ${agent}`}
          submit="Start"
          change={(client, entries) =>
            client.requestRun({ agent, input: entries.input(), variables: entries.variables() })
          }
          onDone={({ id }) => navigate(runAddress(id))}
          onClose={close}
        >
          <p>
            This is a production run of revision {activeRevision}, with <b>{mode === 'live' ? 'real' : 'simulated'}</b>{' '}
            writes.
          </p>
          <InputField label="Input" />
          <VariableFields agent={agent} revision={activeRevision} />
        </FormDialog>
      )}
    </Opener>
  );
  return (
    <>
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      {unknown.length > 0 && (
        <Section title="Writes with an unknown outcome">
          <Calls calls={unknown} />
        </Section>
      )}
      <RunList agent={agent} actions={start} />
    </>
  );
}
