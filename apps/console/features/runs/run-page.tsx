import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Run, RunInFull } from '#libs/api/routes/runs';
import { costText, tokensText } from '#libs/wording/measurements';
import { rolloutPartOf } from '#libs/wording/rollouts';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useAll, usePages, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { agentAddress, proposalAddress, revisionAddress, runAddress, trialAddress } from '../../base/ui/addresses.js';
import { ModeBadge, Status } from '../../base/ui/badges.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Failure, Notice } from '../../base/ui/notice.js';
import { Facts, Page, Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { Value, Withheld } from '../../base/ui/value.js';
import { duration, figure, shortId } from '../../base/ui/words.js';
import { Unenforced } from '../agents/agent-notices.js';
import { ProposalsOfRun, ReviseFromRun } from '../proposals/from-run.js';
import { ApprovalCard } from '../tools/approval-card.js';
import { Calls } from '../tools/calls.js';
import { labelFacts } from './labels.js';
import { ReplayDialog } from './replay.js';
import { Scores } from './scores.js';
import { Transcript } from './transcript.js';
import { Verdicts } from './verdicts.js';

export function RunPage({ id }: { id: string }): ReactNode {
  const { data: approvals = [], error } = useAll('listApprovals', { run: id });
  const calls = usePages('listCalls', { run: id });
  const unread = calls.error ?? error;
  return (
    <Loaded reading={useRead('getRun', { run: id })}>
      {(run) => (
        <Page title={`Run ${shortId(id)} of ${run.agent}`} actions={<Actions run={run} />}>
          <div className="with-aside">
            <div className="stack loose">
              {unread && <Failure error={unread} />}
              {run.stale && (
                <Notice tone="warning">Revision {run.revision} had been withdrawn when this run started.</Notice>
              )}
              {run.mode === 'dry-run' && run.unenforced.length > 0 && <Unenforced tools={run.unenforced} />}
              {approvals.map(
                (approval) => approval.status === 'pending' && <ApprovalCard key={approval.id} approval={approval} />,
              )}
              <Payload title="Input" value={run.input} erased={run.erased.input} />
              {run.variables && <Payload title="Variables" value={run.variables} erased={false} />}
              <Section title="Transcript">
                <Transcript run={id} />
              </Section>
              {!!calls.data?.length && (
                <Section title="Tool calls" about="As the gateway recorded them.">
                  <Calls calls={calls.data} />
                  <More of={calls} />
                </Section>
              )}
              {run.finishedAt && <Payload title="Output" value={run.output} erased={run.erased.output} />}
              {approvals.map(
                (approval) => approval.status !== 'pending' && <ApprovalCard key={approval.id} approval={approval} />,
              )}
            </div>
            <div className="stack loose aside-first">
              <Details run={run} />
              <Verdicts run={id} />
              <Scores run={id} />
              <ProposalsOfRun run={run} />
            </div>
          </div>
        </Page>
      )}
    </Loaded>
  );
}

export function Payload({ title, value, erased }: { title: string; value: unknown; erased: boolean }): ReactNode {
  const nothing = erased ? <Withheld>This was erased.</Withheld> : <p className="muted">None.</p>;
  return (
    <Section title={title}>
      <div className="card padded">{value === null ? nothing : <Value of={value} />}</div>
    </Section>
  );
}

function Details({ run }: { run: Run }): ReactNode {
  const named = useNaming();
  const linked = useMay('readAgents');
  const link = (href: string, text: string): ReactNode => (linked ? <Link href={href}>{text}</Link> : text);
  const isReported = run.source === 'reported';
  return (
    <Section title="Details">
      <div className="card padded">
        <Facts
          facts={{
            Status: <Status of={run.status} />,
            Why: run.reason && sentence(run.reason),
            Agent: link(agentAddress(run.agent, '/runs'), run.agent),
            [isReported ? 'Reported for' : 'Pinned to']:
              run.revision === null
                ? 'Nothing until it starts'
                : link(revisionAddress(run.agent, run.revision), `Revision ${run.revision}, version ${run.version}`),
            Mode: <ModeBadge mode={run.mode} writes={run.writes} />,
            Writes: run.writes === 'supervised' ? 'Real, each once it is approved' : run.writes && sentence(run.writes),
            Source: `${run.source === 'api' ? 'API' : sentence(run.source)}, by ${named(run.requestedBy)}`,
            'Replay of': run.replayOf && <Link href={runAddress(run.replayOf)}>{shortId(run.replayOf)}</Link>,
            'Works on': run.proposal && link(proposalAddress(run.agent, run.proposal), 'A proposal'),
            'Part of': run.trial && link(trialAddress(run.agent, run.trial), 'A trial'),
            Rollout: sentence(rolloutPartOf(run) ?? ''),
            ...labelFacts(run),
            Started: isReported && run.startedAt && <Time at={run.startedAt} />,
            [isReported ? 'Reported' : 'Requested']: <Time at={run.requestedAt} />,
            Worker: !isReported && run.worker,
            Took: run.durationSeconds !== null && duration(run.durationSeconds),
            Models: run.usage?.models.join(', '),
            Tokens: run.usage && tokensText(run.usage.inputTokens, run.usage.outputTokens, run.usage.cachedInputTokens),
            Cost: run.usage && sentence(costText(run.usage.cost)),
            Credits: run.credits > 0 && figure(run.credits),
            Id: <code>{run.id}</code>,
          }}
        />
      </div>
    </Section>
  );
}

function Actions({ run }: { run: RunInFull }): ReactNode {
  const { id, agent, status, source, actions } = run;
  const [, navigate] = useLocation();
  const [operates, edits] = [useMay('operate'), useMay('edit')];
  const production = source !== 'test' && source !== 'internal';
  return (
    <div className="row">
      {actions.interrupt.allowed && (
        <Confirmation verb="Interrupt" what="this run" change={(client) => client.interruptRun({ run: id })}>
          It ends now. What it has written stays written.
        </Confirmation>
      )}
      {operates && production && source !== 'reported' && (status === 'failed' || status === 'expired') && (
        <Opener label="Request again">
          {(close) => (
            <FormDialog
              title="Request this run again?"
              submit="Request again"
              change={(client) => client.requestRun({ agent, replayOf: id })}
              onDone={(again) => navigate(runAddress(again.id))}
              onClose={close}
            >
              <p>The active revision gets the same input. Any write that this run made may be made again.</p>
            </FormDialog>
          )}
        </Opener>
      )}
      {edits && source !== 'internal' && !run.erased.input && (
        <Opener label="Replay on a draft">{(close) => <ReplayDialog run={run} onClose={close} />}</Opener>
      )}
      <ReviseFromRun run={run} />
    </div>
  );
}
