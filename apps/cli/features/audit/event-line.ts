import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { DataOf, EventType } from '#libs/domain/kernel/event';
import { cyan, dim, yellow } from '../../base/output/style.js';
import { count, shortTime } from '../../base/output/words.js';

/** The text at a key of one of the event's pieces, in quotes after a space. Empty if there is none, or it is erased. */
type Quote = (piece: string, key: string) => string;

/** An event that has no entry here is shown as its data. */
const SUMMARIES: { [Type in EventType]?: (data: DataOf<Type>, quote: Quote) => string } = {
  LogStarted: ({ log }) => `log ${log}`,
  MemberAdded: ({ member, role, agents }) => `${member} as ${role}${scope(agents)}`,
  MemberChanged: ({ member, role, agents }) => `${member} is now ${role}${scope(agents)}`,
  MemberRemoved: ({ member }) => member,
  TokenIssued: ({ member, token, agents }) => `${member}: token ${token}${scope(agents)}`,
  TokenRevoked: ({ member, token }) => `${member}: token ${token}`,
  DraftForked: ({ revision, from }) => `draft ${revision} from revision ${from}`,
  DraftEdited: ({ revision }) => `draft ${revision}`,
  DraftEditsDiscarded: ({ revision }) => `draft ${revision}`,
  DraftAbandoned: ({ revision }) => `draft ${revision}`,
  RevisionSaved: ({ revision, version }) => `revision ${revision}, version ${version}`,
  RevisionApproved: ({ revision, version }) => `revision ${revision}, version ${version}`,
  RevisionActivated: ({ revision, previous }, quote) =>
    `revision ${revision}${previous === null ? '' : ` replaces ${previous}`}${quote('note', 'name')}`,
  RevisionRolledBack: ({ revision, previous }, quote) =>
    `back to revision ${revision} from ${previous}${quote('note', 'reason')}`,
  CommitImported: ({ revision }, quote) => `revision ${revision}${quote('provenance', 'subject')}`,
  AgentPromoted: ({ revision }) => `live on revision ${revision}`,
  ContentErased: ({ seals }, quote) => `${count(seals.length, 'piece')}${quote('note', 'reason')}`,
  LogRestored: ({ journal }, quote) =>
    `from a backup${quote('note', 'reason')}${journal === 'lost' ? ', with no journal: later erasures and revocations are lost' : ''}`,
  RunRequested: ({ run, source }) => `${source} run ${run}`,
  RunStarted: ({ run, revision, mode }) => `run ${run} on revision ${revision}, ${mode}`,
  RunStepsRecorded: ({ run, steps }) => `run ${run}, ${count(steps, 'step')}`,
  RunEvaluated: ({ run, source, verdicts }) =>
    `run ${run} met ${verdicts.filter(({ passed }) => passed).length} of ${verdicts.length}, by ${source}`,
  GuardArmed: ({ revision, against, runs }) => `revision ${revision} against ${against}, for ${count(runs, 'run')}`,
  GuardEnded: ({ revision, ending }) => `revision ${revision}, ${ending}`,
  RunFinished: ({ run, outcome, reason }) => `run ${run} ${outcome}${reason ? ` (${reason})` : ''}`,
  CaseAdded: ({ case: id, queue }) => `case ${id} to ${queue}`,
  CaseFinished: ({ case: id, outcome, revision }) => `case ${id} ${outcome} on revision ${revision}`,
  TickFired: ({ tick, run }) => `${shortTime(tick)}, run ${run}`,
  TickSkipped: ({ tick, reason }) => `${shortTime(tick)} (${reason})`,
  TriggerDisabled: ({ trigger, revision, queue }) =>
    `trigger ${trigger}${revision ? `, since revision ${revision} does not consume ${queue}` : ''}`,
  ProposalOpened: ({ proposal, origin }) => `proposal ${proposal}${origin ? ` from run ${origin}` : ''}`,
  ProposalRoundOpened: ({ proposal, round }) => `proposal ${proposal}, round ${round}`,
  ProposalRoundEnded: ({ proposal, round, outcome }) => `proposal ${proposal}, round ${round}: ${outcome}`,
  ProposalStaged: ({ proposal, revision }) => `proposal ${proposal} as draft ${revision}`,
  ProposalApplied: ({ proposal, revision }) => `proposal ${proposal} as revision ${revision}`,
  ProposalRestored: ({ proposal, revision }) => `proposal ${proposal}, back to revision ${revision}`,
  CatalogChanged: ({ connector, tools }) => `${connector}, ${count(tools.length, 'tool')}`,
  ToolCalled: ({ run, tool, handling, reason }) =>
    `run ${run}, ${tool ?? 'an unlisted tool'}: ${handling}${reason ? ` (${reason})` : ''}`,
  ToolCallFinished: ({ call, outcome }) => `call ${call} ${outcome}`,
  ApprovalRequested: ({ run, tool, approval }) => `run ${run}, ${tool}: approval ${approval}`,
};

function scope(agents: string[] | undefined): string {
  return agents ? `, for ${agents.join(', ')} only` : '';
}

function asFields({ agent, ...data }: Record<string, unknown>): string {
  return Object.entries(data)
    .map(([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join(' ');
}

export function eventLine({ entry: { position, time, actor, via, type, data }, content }: LoggedEvent): string {
  const quote: Quote = (piece, key) => {
    const text = (content[piece]?.value as Record<string, unknown> | undefined)?.[key];
    return typeof text === 'string' ? ` "${text}"` : '';
  };
  const summarise = (SUMMARIES[type as EventType] ?? asFields) as (data: object, quote: Quote) => string;
  const about = [data.agent, summarise(data, quote)].filter((part) => typeof part === 'string' && part !== '');
  const who = via ? `${actor} via ${via}` : actor;
  const columns = [yellow(String(position).padStart(5)), dim(shortTime(time)), who.padEnd(10), cyan(type.padEnd(18))];
  return [...columns, about.join(': ')].join('  ');
}
