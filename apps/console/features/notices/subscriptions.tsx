import { BellOff, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Channels, Subscription } from '#libs/api/routes/notices';
import type { NoticeType } from '#libs/domain/notices/events';
import { coverageInWords, failureInWords, recipientInWords } from '#libs/wording/notices';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { usePages, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { Removal } from '../../base/ui/confirmation.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { Checkbox, Select, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Notice } from '../../base/ui/notice.js';
import { Page } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';

const NOTICES: Record<NoticeType, string> = {
  'revision.activated': 'A revision is activated',
  'revision.rolled-back': 'A revision is rolled back',
  'rollout.stopped': 'A rollout stops',
  'rollout.completed': 'A rollout completes',
  'guard.refused': 'A guard cannot roll back',
  'review.requested': 'A draft awaits review',
  'approval.waiting': 'A call waits for approval',
  'write.unknown': "A write's outcome is unknown",
  'trigger.disabled': 'A trigger is switched off',
  'run.failed': 'A production run fails',
};
const TYPES = Object.keys(NOTICES) as NoticeType[];
const URGENT: NoticeType[] = ['revision.rolled-back', 'rollout.stopped', 'guard.refused', 'write.unknown'];

export function Subscriptions(): ReactNode {
  const named = useNaming();
  const subscriptions = usePages('listSubscriptions', {});
  const channels = useRead('getChannels', {}).data;
  const operates = useMay('operate');
  const isUnset = channels && !channels.email && channels.endpoints.length === 0;
  const add = operates && channels && !isUnset && (
    <Opener
      tone="primary"
      label={
        <>
          <Plus /> Subscribe
        </>
      }
    >
      {(close) => <SubscribeDialog channels={channels} onClose={close} />}
    </Opener>
  );
  return (
    <Page title="Notices" actions={add}>
      {isUnset && (
        <Notice tone="warning">
          This server has nowhere to send notices. Ask whoever runs it to set <code>mail</code> or{' '}
          <code>alertEndpoints</code> in the operator's file.
        </Notice>
      )}
      <LoadedTable
        label="Subscriptions"
        reading={subscriptions}
        keyOf={({ id }) => id}
        empty={<Empty icon={BellOff} title="Nobody hears of a rollback yet" />}
        columns={{
          To: (subscription) => (
            <>
              <b>{recipientInWords(subscription)}</b>
              <p className="hint">Made by {named(subscription.createdBy)}</p>
            </>
          ),
          When: ({ notices }) =>
            notices.length === TYPES.length ? 'Every notice' : notices.map((each) => <p key={each}>{NOTICES[each]}</p>),
          Agents: (subscription) => (subscription.covers ? coverageInWords(subscription) : 'All'),
          'Last attempt': ({ lastAttempt: last }) =>
            last && (
              <div className="row">
                <Badge hue={last.failure ? 'danger' : 'good'}>
                  {last.failure ? sentence(failureInWords(last.failure)) : 'Sent'}
                </Badge>
                <Time at={last.at} />
              </div>
            ),
          Actions: (subscription) => operates && <Actions subscription={subscription} />,
        }}
      />
    </Page>
  );
}

function Actions({ subscription }: { subscription: Subscription }): ReactNode {
  const [{ id }, to] = [subscription, recipientInWords(subscription)];
  return (
    <div className="row end">
      <Action tone="quiet" change={(client) => client.testSubscription({ id })} done={`A test is on its way to ${to}.`}>
        Send a test
      </Action>
      <Removal what={`the subscription of ${to}`} change={(client) => client.removeSubscription({ id })}>
        No more of its notices are sent, not even those that are still owed.
      </Removal>
    </div>
  );
}

function SubscribeDialog({ channels, onClose }: { channels: Channels; onClose: () => void }): ReactNode {
  const [endpoint, setEndpoint] = useState(channels.endpoints[0]?.name ?? '');
  const change = (client: Client, entries: Entries): Promise<Subscription> =>
    client.createSubscription({
      notices: TYPES.filter((type) => entries.checked(type)),
      agents: entries.text('agents')?.match(/[^\s,]+/g) ?? undefined,
      endpoint: entries.text('endpoint'),
      email: entries.text('email'),
    });
  return (
    <FormDialog title="Subscribe to notices" submit="Subscribe" change={change} onClose={onClose}>
      <Select name="endpoint" label="Send to" value={endpoint} onChange={({ target }) => setEndpoint(target.value)}>
        {channels.endpoints.map(({ name, format }) => (
          <option key={name} value={name}>
            {name} ({format === 'slack' ? 'Slack' : 'webhook'})
          </option>
        ))}
        {channels.email && <option value="">An e-mail address</option>}
      </Select>
      {!endpoint && <TextField name="email" label="E-mail address" type="email" required />}
      <div className="columns" role="group" aria-label="When">
        {TYPES.map((type) => (
          <Checkbox key={type} name={type} label={NOTICES[type]} defaultChecked={URGENT.includes(type)} />
        ))}
      </div>
      <TextField name="agents" label="Only these agents" placeholder="All agents" hint="With commas between them." />
    </FormDialog>
  );
}
