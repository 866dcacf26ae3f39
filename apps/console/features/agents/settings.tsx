import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Agent } from '#libs/api/routes/agents';
import type { AlertRecipients } from '#libs/api/routes/notices';
import { count } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Facts, Section } from '../../base/ui/section.js';
import { duration } from '../../base/ui/words.js';

export function Settings({ agent }: { agent: Agent }): ReactNode {
  const named = useNaming();
  const { concurrency, patienceSeconds, recordFixtures, assistantAccess, judgePercent } = agent.settings;
  const recipients = useRead('getAlertRecipients', { agent: agent.name }).data;
  const change = useMay('operate') && recipients && (
    <Opener label="Change" name="Change the settings">
      {(close) => <SettingsDialog agent={agent} recipients={recipients} onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Settings" about="They belong to no revision." actions={change}>
      <div className="card padded">
        <Facts
          facts={{
            Concurrency: concurrency ?? 'No limit',
            Patience: duration(patienceSeconds),
            'Models judge': judgePercent === 100 ? 'Every run' : `${judgePercent}% of conversations or runs`,
            "Runs' content": keptFor(agent.settings),
            Fixtures: recordFixtures ? 'Recorded' : 'Not recorded',
            Assistants: assistantAccess ? 'May reach it' : 'Kept out',
            'Runs as': named(agent.runAs) ?? `${named(agent.createdBy)}, its owner`,
            'Failure alerts':
              recipients && ([recipients.email, recipients.endpoint].filter(Boolean).join(', ') || 'Off'),
            Acknowledged: agent.acknowledged.join(', '),
          }}
        />
      </div>
    </Section>
  );
}

function keptFor({ legalHold, retainRunContentDays: days }: Agent['settings']): string {
  if (legalHold) return 'Under a legal hold';
  return days === null ? 'Kept as the policy says' : `Erased after ${count(days, 'day')}`;
}

interface SettingsDialogProps {
  agent: Agent;
  recipients: AlertRecipients;
  onClose: () => void;
}

function SettingsDialog({ agent, recipients, onClose }: SettingsDialogProps): ReactNode {
  const [{ settings, runAs, alerts }] = useState({ ...agent, alerts: recipients });
  const administers = useMay('administer');

  const change = (client: Client, entries: Entries): Promise<Agent> =>
    client.changeSettings({
      agent: agent.name,
      ...entries.changed({
        concurrency: entries.number('concurrency') ?? null,
        patienceSeconds: entries.number('patienceSeconds'),
        judgePercent: entries.number('judgePercent'),
        recordFixtures: entries.checked('recordFixtures'),
        assistantAccess: entries.checked('assistantAccess'),
        email: entries.text('email') ?? null,
        endpoint: entries.text('endpoint') ?? null,
        runAs: entries.text('runAs') ?? null,
        ...(administers && {
          retainRunContentDays: entries.number('retainRunContentDays') ?? null,
          legalHold: entries.checked('legalHold'),
        }),
      }),
    });

  return (
    <FormDialog title="Change the settings" submit="Save" change={change} onClose={onClose}>
      <div className="columns">
        <TextField
          name="concurrency"
          label="Most runs at once"
          type="number"
          placeholder="No limit"
          defaultValue={settings.concurrency ?? ''}
        />
        <TextField
          name="patienceSeconds"
          label="Seconds that a run may wait"
          type="number"
          required
          defaultValue={settings.patienceSeconds}
        />
        <TextField name="email" label="E-mail for failed runs" defaultValue={alerts.email ?? ''} />
        <TextField name="endpoint" label="Ticket endpoint" defaultValue={alerts.endpoint ?? ''} />
      </div>
      <TextField
        name="judgePercent"
        label="Percent of runs that models judge"
        type="number"
        step="any"
        required
        hint="They are picked at random, by conversation. Checks run on all."
        defaultValue={settings.judgePercent}
      />
      <TextField
        name="runAs"
        label="Run as"
        placeholder={agent.createdBy}
        hint="Whose credentials its tools use."
        defaultValue={runAs ?? ''}
      />
      <Checkbox
        name="recordFixtures"
        label="Record fixtures"
        hint="Keep connectors' replies, so that a replay can be served from them."
        defaultChecked={settings.recordFixtures}
      />
      <Checkbox
        name="assistantAccess"
        label="Let members' assistants reach it"
        hint="Through the MCP endpoint, with each member's own rights."
        defaultChecked={settings.assistantAccess}
      />
      {administers && (
        <>
          <TextField
            name="retainRunContentDays"
            label="Days after which a run's content is erased"
            type="number"
            placeholder="As the policy says"
            hint="Runs that are older lose theirs at once, for good."
            defaultValue={settings.retainRunContentDays ?? ''}
          />
          <Checkbox
            name="legalHold"
            label="Legal hold"
            hint="Its runs are erased neither by age nor by person."
            defaultChecked={settings.legalHold}
          />
        </>
      )}
    </FormDialog>
  );
}
