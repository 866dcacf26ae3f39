import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { DataOf, EventType } from '#libs/domain/kernel/event';
import { count, shortTime } from './words.js';

/** The verb and the details read as one sentence. Beside the event's type, the details are enough. */
export interface EventWords {
  verb: string;
  details: string;
  /** What its actor wrote about it, unless that is erased or withheld. */
  note?: string;
}

type Wording<Data> = [verb: string, details?: (data: Data) => string];

/** Such as "run 7, case 9": each of these fields, after its name. */
function named<Field extends string>(...fields: Field[]): (data: Record<NoInfer<Field>, string | number>) => string {
  return (data) => fields.map((field) => `${field} ${data[field]}`).join(', ');
}

const aside = (text: string | number | undefined): string => (text ? ` (${text})` : '');
const scope = (agents: string[] | undefined): string => (agents ? `, for ${agents.join(', ')} only` : '');
const retry = (time: string | null): string => (time ? `, next try at ${shortTime(time)}` : ', for the last time');
const values = (fields: object): string =>
  Object.entries(fields)
    .map(([name, value]) => `${name} to ${JSON.stringify(value)}`)
    .join(', ');
const draft = ({ revision }: { revision: number }): string => `draft ${revision}`;
const schedule = (data: DataOf<'ScheduleCreated'>): string =>
  `schedule ${data.schedule}, ${data.cron} in ${data.timeZone}${data.enabled ? '' : ' (off)'}`;
const credential = ({ member, connector }: DataOf<'CredentialSet'>): string => `${member} at ${connector}`;

const WORDINGS: { [Type in EventType]: Wording<DataOf<Type>> } = {
  LogStarted: ['Started', named('log')],
  WorkspaceCreated: ['Created', named('workspace')],
  PolicyChanged: ['Set', values],
  CommandAcknowledged: ['Asked for what was already so'],
  DowntimeRecorded: ['Was down', ({ since, until }) => `from ${shortTime(since)} to ${shortTime(until)}`],
  ClockSetBack: ['Found the clock set back', ({ from, to }) => `from ${shortTime(from)} to ${shortTime(to)}`],

  MemberAdded: ['Added', ({ member, role, agents }) => `${member} as ${role}${scope(agents)}`],
  MemberChanged: ['Changed a member:', ({ member, role, agents }) => `${member} is now ${role}${scope(agents)}`],
  MemberRemoved: ['Removed', ({ member }) => member],
  MemberBound: ['Bound', ({ member }) => `${member} to a person`],
  MemberDescribed: ['Recorded', ({ member }) => `the name and address of ${member}`],
  SignedIn: ['Signed in', ({ member, expiresAt }) => `${member}, until ${shortTime(expiresAt)}`],
  SignedOut: ['Signed out', ({ member, session }) => (session ? member : `${member} everywhere`)],
  PersonReadmitted: ['Readmitted', ({ member }) => `the person who was ${member}`],
  TokenIssued: [
    'Issued to',
    ({ member, token, agents, content }) =>
      `${member}: token ${token}${scope(agents)}${aside(content === false ? 'no content' : '')}`,
  ],
  TokenRevoked: ['Revoked from', ({ member, token }) => `${member}: token ${token}`],

  AgentCreated: ['Created the agent'],
  AgentPaused: ['Paused the agent'],
  AgentStopped: ['Stopped,', ({ interrupted }) => `interrupting ${count(interrupted, 'run')}`],
  AgentResumed: ['Resumed the agent'],
  AgentPromoted: ['Went', ({ revision }) => `live on revision ${revision}`],
  AgentReturnedToDryRun: ['Returned to dry run'],
  SettingsChanged: ['Set', ({ settings }) => values(settings)],

  FileStored: ['Stored', named('file', 'bytes')],
  DraftForked: ['Forked', ({ revision, from }) => `draft ${revision} from revision ${from}`],
  DraftEdited: ['Edited', draft],
  DraftEditsDiscarded: ['Discarded edits of', draft],
  DraftAbandoned: ['Abandoned', draft],
  RevisionSaved: [
    'Saved',
    ({ revision, version, rebasedOn }) =>
      `revision ${revision}, version ${version}${rebasedOn ? `, rebased on revision ${rebasedOn}` : ''}`,
  ],
  RevisionApproved: ['Approved', named('revision', 'version')],

  RevisionActivated: [
    'Activated:',
    ({ revision, previous }) => `revision ${revision}${previous ? ` replaces ${previous}` : ''}`,
  ],
  RevisionRolledBack: [
    'Rolled',
    ({ revision, previous, evidence }) =>
      `back to revision ${revision} from ${previous}${evidence ? ", on a guard's evidence" : ''}`,
  ],
  CommitImported: ['Imported a commit as', named('revision')],
  StagingCopyLinked: ['Made a staging copy of', ({ production, base }) => `${production}, revision ${base}`],
  StagingCopyDeployed: [
    'Deployed',
    (data) => `revision ${data.copyRevision} of ${data.copy} as revision ${data.revision}`,
  ],
  RolloutStarted: [
    'Began to roll out',
    ({ revision, control, phases }) => `revision ${revision} against ${control}, at ${phases[0]?.percent}%`,
  ],
  RolloutAdvanced: [
    'Advanced the rollout of',
    ({ revision, phase, percent }) => `revision ${revision} to phase ${phase}, at ${percent}%`,
  ],
  RolloutEnded: [
    'Ended the rollout of',
    ({ revision, ending, evidence }) => `revision ${revision}, ${ending}${evidence ? ' on clear evidence' : ''}`,
  ],
  RolloutPassedOver: ['Went on with a rollout without', named('run')],
  ConversationSettled: ['Counted the quiet conversation of', named('run')],
  GuardArmed: [
    'Guarded',
    (data) => `revision ${data.revision} against ${data.against}, for ${count(data.runs, 'run')}`,
  ],
  GuardPassedOver: ["Left out of the guard's count:", named('run')],
  GuardEnded: ['Ended the guard of', ({ revision, ending }) => `revision ${revision}, ${ending}`],
  GuardDismissed: ['Took note of the guard of', named('revision')],

  RunRequested: ['Requested', ({ run, source }) => `${source} run ${run}`],
  RunStarted: ['Started', ({ run, revision, mode }) => `run ${run} on revision ${revision}, ${mode}`],
  LeaseRenewed: ['Renewed the lease of', named('run')],
  RunStepsRecorded: ['Recorded for', ({ run, steps }) => `run ${run}, ${count(steps, 'step')}`],
  RunFinished: ['Finished:', ({ run, outcome, reason }) => `run ${run} ${outcome}${aside(reason)}`],
  RunReported: [
    'Reported',
    ({ run, outcome, revision, stale }) =>
      `run ${run} ${outcome} on revision ${revision}${stale ? ', stale' : ''} (the application's word, not a pin)`,
  ],
  SpansReceived: ['Received', ({ traces }) => `spans of ${count(traces.length, 'trace')}`],
  TraceDropped: ['Dropped', ({ run, reason }) => `the trace of run ${run}${aside(reason)}`],

  CatalogChanged: ['Listed', ({ connector, tools }) => `${connector}, ${count(tools.length, 'tool')}`],
  ConnectorRemoved: ['Removed', named('connector')],
  DestructiveToolsAcknowledged: ['Acknowledged', ({ tools }) => tools.join(', ')],
  CredentialSet: ['Set the credential of', credential],
  CredentialRemoved: ['Removed the credential of', credential],
  RunAsChanged: ['Made it run', ({ member }) => `as ${member ?? 'no member'}`],
  ToolCalled: [
    'Called in',
    (data) => `run ${data.run}, ${data.tool ?? 'an unlisted tool'}: ${data.handling}${aside(data.reason)}`,
  ],
  ToolCallFinished: ['Finished:', ({ call, outcome }) => `call ${call} ${outcome}`],
  ToolCallRepeated: ['Answered a repeat of', named('call')],
  ToolCallSettled: ['Settled', ({ call, outcome }) => `call ${call} as ${outcome}`],
  ApprovalRequested: ['Asked in', ({ run, tool, approval }) => `run ${run}, ${tool}: approval ${approval}`],
  ApprovalGranted: ['Granted', named('approval', 'run')],
  ApprovalDenied: ['Denied', named('approval', 'run')],
  ApprovalVoided: ['Voided', named('approval', 'run')],

  RunEvaluated: [
    'Evaluated:',
    ({ run, source, verdicts }) =>
      `run ${run} met ${verdicts.filter(({ passed }) => passed).length} of ${verdicts.length}, by ${source}`,
  ],
  DefaultJudgeChanged: [
    'Found',
    ({ present, model }) => (model ? `the default judge ${model}` : `${present ? 'a' : 'no'} default judge`),
  ],
  JudgingStarted: ['Began to judge', ({ run, judge }) => `run ${run}, by ${judge}`],
  JudgingFailed: ['Failed to judge', ({ run, judge, retryAt }) => `run ${run}, by ${judge}${retry(retryAt)}`],
  RunScored: ['Scored', ({ run, name, value }) => `run ${run}: ${name} is ${value}`],
  JudgingRetried: ['Asked again to judge', named('run')],
  CriteriaRequested: ['Asked for criteria for', draft],
  CriteriaDerivationStarted: ['Began to write criteria for', draft],
  CriteriaDerivationFailed: ['Failed to write criteria for', (data) => `${draft(data)}${retry(data.retryAt)}`],
  CriteriaDerived: ['Wrote criteria for', named('revision', 'version')],

  ScheduleCreated: ['Created', schedule],
  ScheduleChanged: ['Changed', schedule],
  ScheduleRemoved: ['Removed', named('schedule')],
  TickFired: ['Fired the tick of', ({ tick, run }) => `${shortTime(tick)}, run ${run}`],
  TickSkipped: ['Skipped the tick of', ({ tick, reason }) => `${shortTime(tick)} (${reason})`],
  TicksMissed: [
    'Missed',
    (data) => `${data.more ? 'over ' : ''}${count(data.count, 'tick')}, from ${shortTime(data.first)}`,
  ],
  TriggerCreated: [
    'Created',
    ({ kind, trigger, queue, scheme }) => `${kind} trigger ${trigger}${aside(queue ?? scheme)}`,
  ],
  TriggerLabelled: ['Changed the labels of', named('trigger')],
  TriggerChanged: [
    'Changed',
    (data) => `trigger ${data.trigger}, on ${data.queue}${data.inDryRun ? ', in dry run too' : ''}`,
  ],
  TriggerDisabled: [
    'Switched off the',
    ({ trigger, revision, queue }) =>
      `trigger ${trigger}${revision ? `, since revision ${revision} does not consume ${queue}` : ''}`,
  ],
  TriggerEnabled: ['Switched on the', named('trigger')],
  TriggerSecretRotated: ['Rotated the secret of', named('trigger')],
  TriggerRemoved: ['Removed', named('trigger')],
  DeliveryAccepted: [
    'Accepted a delivery:',
    ({ trigger, run, repeat }) => `trigger ${trigger}, run ${run}${repeat ? ' (a repeat)' : ''}`,
  ],
  QueueCreated: ['Created', named('queue')],
  CaseAdded: ['Added', ({ case: id, queue }) => `case ${id} to ${queue}`],
  CaseFinished: ['Finished:', ({ case: id, outcome, revision }) => `case ${id} ${outcome} on revision ${revision}`],
  CaseHeld: ['Held', ({ case: id, revision, reason }) => `case ${id} on revision ${revision} (${reason})`],
  CasePostponed: ['Postponed', ({ case: id, until }) => `case ${id} until ${shortTime(until)}`],
  CaseHandedOver: ['Handed over', ({ case: id, to }) => `case ${id} to ${to}`],
  CaseWithdrawn: ['Withdrew', named('case', 'queue')],
  CaseReopened: ['Reopened', named('case', 'queue')],

  AlertRecipientsChanged: [
    'Set alerts to go',
    ({ email, endpoint }) =>
      [email && 'by email', endpoint && `to ${endpoint}`].filter(Boolean).join(' and ') || 'nowhere',
  ],
  SubscriptionCreated: [
    'Subscribed',
    ({ endpoint = 'an address', notices, agents }) => `${endpoint} to ${notices.join(', ')}${scope(agents)}`,
  ],
  SubscriptionRemoved: ['Removed', named('subscription')],
  TestNoticeRequested: ['Tested', named('subscription')],
  AlertRaised: ['Raised', named('alert', 'run', 'channel')],
  AlertAttempted: [
    'Tried to send',
    ({ alert, others }) => `alert ${alert}${aside(others && `and ${others.length} more`)}`,
  ],
  AlertAttemptFailed: ['Failed to send', ({ alert, cause, status }) => `alert ${alert}: ${cause}${aside(status)}`],
  AlertSent: ['Sent', named('alert')],
  AlertAbandoned: ['Gave up', ({ alert, reason }) => `alert ${alert} (${reason})`],

  TrialStarted: [
    'Started',
    ({ trial, base, candidate, size }) =>
      `trial ${trial} of revision ${candidate.revision} against ${base.revision}, with ${count(size, 'example')}`,
  ],
  TrialExampleAdded: [
    'Added',
    ({ trial, example, run }) => `example ${example + 1} to trial ${trial}${run ? `, from run ${run}` : ''}`,
  ],
  TrialRoundOpened: [
    'Opened',
    ({ trial, round, examples }) => `round ${round} of trial ${trial}, for ${count(examples.length, 'example')}`,
  ],
  TrialConcluded: ['Concluded', ({ trial, verdict, reason }) => `trial ${trial} as ${verdict}${aside(reason)}`],

  ProposalOpened: ['Opened', ({ proposal, origin }) => `proposal ${proposal}${origin ? ` from run ${origin}` : ''}`],
  ProposalRoundOpened: ['Opened', named('proposal', 'round')],
  ProposalRoundClaimed: ['Took up', named('proposal', 'round', 'run')],
  ProposalRoundEnded: [
    'Answered',
    ({ proposal, round, outcome }) => `proposal ${proposal}, round ${round}: ${outcome}`,
  ],
  ProposalStaged: ['Staged', ({ proposal, revision }) => `proposal ${proposal} as draft ${revision}`],
  ProposalApplied: ['Applied', ({ proposal, revision }) => `proposal ${proposal} as revision ${revision}`],
  ProposalRestored: ['Restored from', ({ proposal, revision }) => `proposal ${proposal}, back to revision ${revision}`],
  DiagnosisAccepted: ['Accepted the diagnosis of', named('proposal')],
  ProposalDiscarded: ['Discarded', named('proposal')],

  ContentErased: ['Erased', ({ seals }) => count(seals.length, 'piece')],
  ErasureRequested: ['Asked to erase', ({ label }) => `a ${label}`],
  RunsErased: [
    'Erased',
    ({ runs, hash }) => `the content of ${count(runs.length, 'run')}, by ${hash ? 'person' : 'age'}`,
  ],
  ErasureFinished: ['Finished an erasure, but for what is in use'],
  RetentionApplied: ['Looked for runs that have aged'],
  OriginChanged: ['Changed the origin', () => "of the log's checkpoints, after a restore"],
  LogRestored: [
    'Restored the log',
    ({ journal }) =>
      `from a backup${journal === 'lost' ? ', with no journal: later erasures and revocations are lost' : ''}`,
  ],
};

/** A type from a newer server is shown as its data. */
export function wordsOf({ entry: { type, data }, content }: LoggedEvent): EventWords {
  const [verb, details] = (WORDINGS[type as EventType] ?? [type, JSON.stringify]) as Wording<object>;
  const written = (content.note ?? content.provenance)?.value as Record<string, string | undefined> | undefined;
  return { verb, details: details?.(data) ?? '', note: written?.reason ?? written?.name ?? written?.subject };
}
