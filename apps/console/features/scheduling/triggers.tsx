import { Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { Trigger } from '#libs/api/routes/scheduling/triggers';
import type { Scheme, TriggerKind } from '#libs/domain/scheduling/trigger-events';
import { useNaming } from '../../base/api/people.js';
import { useAll, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Toggle } from '../../base/ui/button.js';
import { Removal } from '../../base/ui/confirmation.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { Checkbox, Select } from '../../base/ui/fields.js';
import { LoadedList } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Section } from '../../base/ui/section.js';
import { Segments } from '../../base/ui/segments.js';
import { Time } from '../../base/ui/time.js';
import { announce } from '../../base/ui/toasts.js';
import { VariableFields } from '../../base/ui/variable-fields.js';
import { figure } from '../../base/ui/words.js';
import { HeldCases } from './held-cases.js';
import { addressOf, NewWebhookFields, Rotation, SENDERS, SenderSettings } from './webhook.js';

export function Triggers({ agent }: { agent: Agent }): ReactNode {
  const consumed = useRead('getActiveRevision', { agent: agent.name }).data?.config?.queues ?? [];
  const [revealed, reveal] = useState<Trigger>();
  const add = useMay('operate') && (
    <Opener label="Add a trigger">
      {(close) => <NewTrigger agent={agent} consumed={consumed} onDone={reveal} onClose={close} />}
    </Opener>
  );
  return (
    <Section
      title="Triggers"
      about={`${agent.stagingOf ? 'A' : 'A case or a'} signed delivery starts a run of the active revision.`}
      actions={add}
    >
      <LoadedList
        reading={useAll('listTriggers', { agent: agent.name })}
        empty={<Empty icon={Zap} title="No triggers" />}
      >
        {(trigger) => <Row key={trigger.id} {...{ agent, trigger, consumed, reveal }} />}
      </LoadedList>
      {revealed?.path && <SenderSettings trigger={revealed} onClose={() => reveal(undefined)} />}
    </Section>
  );
}

interface RowProps {
  agent: Agent;
  trigger: Trigger;
  consumed: string[];
  reveal: (trigger: Trigger) => void;
}

function Row({ agent, trigger, consumed, reveal }: RowProps): ReactNode {
  const named = useNaming();
  const { id, version, queue, enabled, disabled, inDryRun, path, scheme = 'standard', needsSecret } = trigger;
  const fresh = { agent: agent.name, trigger: id, ifMatch: String(version) };
  const cases = useRead('getQueue', queue !== undefined && { queue }).data?.cases;
  const possible = queue === undefined || consumed.includes(queue);
  const idle = queue !== undefined && agent.stagingOf !== null;
  return (
    <li className="stack tight">
      <div className="row">
        <div className="grow wraps">
          <p className="row">
            <b>
              {queue ? `Cases from ${queue}` : scheme === 'standard' ? 'Webhook' : `Webhook from ${SENDERS[scheme]}`}
            </b>
            <Badge hue={enabled && !needsSecret && !idle ? 'good' : 'warning'}>
              {!enabled ? 'Off' : idle ? 'Takes no cases' : needsSecret ? 'Needs its secret' : 'On'}
            </Badge>
          </p>
          <p className="hint">
            {path && <code>{addressOf(trigger)}</code>}
            {cases && `${figure(cases.pending)} pending, ${figure(cases.running)} running, ${figure(cases.held)} held.`}
            {queue &&
              !idle &&
              agent.mode === 'dry-run' &&
              (inDryRun ? ' It takes cases in dry run too.' : ' It takes none in dry run.')}
          </p>
        </div>
        {queue && !!cases?.held && (
          <Opener label="Held cases">{(close) => <HeldCases queue={queue} onClose={close} />}</Opener>
        )}
        {useMay('operate') && (
          <div className="row">
            {path && (
              <Opener
                label={needsSecret ? 'Set the secret' : 'Rotate the secret'}
                tone={needsSecret ? 'primary' : 'quiet'}
              >
                {(close) => (
                  <Rotation
                    trigger={trigger}
                    onDone={(after) => (after.secret ? reveal(after) : announce('The secret is set'))}
                    onClose={close}
                  />
                )}
              </Opener>
            )}
            {(enabled || possible) && (
              <Toggle
                on={enabled}
                change={(client, on) => (on ? client.enableTrigger(fresh) : client.disableTrigger(fresh))}
                done={(on) => `The trigger is ${on ? 'on' : 'off'}`}
              >
                {(on) => (on ? 'Enable' : 'Disable')}
              </Toggle>
            )}
            <Removal what="this trigger" change={(client) => client.removeTrigger(fresh)}>
              It starts no more runs, and stays in history.
            </Removal>
          </div>
        )}
      </div>
      {disabled && (
        <Notice tone="warning">
          {disabled.reason === 'requested'
            ? `${named(disabled.by)} switched it off`
            : `It was switched off because revision ${disabled.revision} does not consume ${queue}`}
          , <Time at={disabled.at} />.{' '}
          {queue &&
            (possible
              ? `Revision ${agent.activeRevision} consumes that queue, so it can be enabled.`
              : 'To enable it, first activate a revision that consumes that queue.')}
        </Notice>
      )}
    </li>
  );
}

interface NewTriggerProps {
  agent: Agent;
  consumed: string[];
  onDone: (trigger: Trigger) => void;
  onClose: () => void;
}

function NewTrigger({
  agent: { name: agent, stagingOf, activeRevision },
  consumed,
  ...dialog
}: NewTriggerProps): ReactNode {
  const [kind, setKind] = useState<TriggerKind>(consumed.length > 0 && !stagingOf ? 'case' : 'webhook');
  return (
    <FormDialog
      title="Add a trigger"
      submit="Add"
      blocked={kind === 'case' && consumed.length === 0}
      change={(client, entries) =>
        client.createTrigger({
          agent,
          kind,
          ...(kind === 'case'
            ? { queue: entries.text('queue'), inDryRun: entries.checked('inDryRun') }
            : {
                scheme: entries.text('scheme') as Scheme,
                secret: entries.text('secret'),
                variables: entries.variables(),
              }),
        })
      }
      {...dialog}
    >
      {!stagingOf && (
        <Segments
          label="Kind"
          value={kind}
          onChange={setKind}
          options={[
            ['case', 'Cases from a queue'],
            ['webhook', 'Webhook'],
          ]}
        />
      )}
      {kind === 'webhook' ? (
        <>
          <NewWebhookFields />
          <VariableFields agent={agent} revision={activeRevision} />
        </>
      ) : consumed.length === 0 ? (
        <Notice>The active revision consumes no queue. Add one in a draft, and activate that first.</Notice>
      ) : (
        <>
          <Select name="queue" label="Queue">
            {consumed.map((queue) => (
              <option key={queue}>{queue}</option>
            ))}
          </Select>
          <Checkbox name="inDryRun" label="Take cases in dry run too" hint="Real work is then marked as done." />
        </>
      )}
    </FormDialog>
  );
}
