// What a notice says, to a program, in Slack and by mail.
import { actorName } from '#libs/wording/people';
import { count } from '#libs/wording/words';
import type { Alert, Facts } from '#libs/domain/notices/state';

/** Names and numbers only: nothing that a run read or wrote, and no description, ever leaves in a notice. */
export interface Notice {
  id: string;
  type: Alert['notice'];
  timestamp: string;
  data: Facts;
}

/** The notices of one type that go out together, oldest first. */
export interface Message {
  id: string;
  workspace: string;
  notices: Notice[];
  /** The console's address, with no slash at its end. */
  console: string;
  /** The name of the person behind the latest notice's `by`. Only people are told it. */
  person?: string;
}

/** Marks a name that somebody chose, as the medium needs. */
type Quote = (name: Facts[string] | undefined) => string;

interface Wording {
  says(data: Facts, quote: Quote): string;
  /** Follows the count of a flood. */
  many: string;
  view(data: Facts): string;
  /** Where a flood is dealt with, given its agent if it has only one. */
  overview?(agent: string | undefined): string;
}

const ofAgent = (agent: Facts[string] | undefined, rest: string): string =>
  `/agents/${encodeURIComponent(String(agent))}${rest}`;
const rolloutPage = ({ agent, revision }: Facts): string => ofAgent(agent, `/rollout?revision=${revision}`);
const runPage = ({ run }: Facts): string => `/runs/${run}`;
const who = (by: Facts[string] | undefined, q: Quote): string => (/^@\S+$/.test(String(by)) ? 'Revline' : q(by));

const WORDINGS: Record<Notice['type'], Wording> = {
  'revision.activated': {
    says: ({ agent, revision, by }, q) => `${who(by, q)} activated revision ${revision} of ${q(agent)}`,
    many: 'revisions were activated',
    view: ({ agent, revision }) => ofAgent(agent, `/revisions/${revision}`),
  },
  'revision.rolled-back': {
    says: ({ agent, revision, previous, by }, q) =>
      `${by === '@guard' ? 'A guard' : who(by, q)} rolled ${q(agent)} back from revision ${previous} to revision ${revision}`,
    many: 'revisions were rolled back',
    view: ({ agent, previous }) => ofAgent(agent, `/evaluations?revision=${previous}`),
  },
  'rollout.stopped': {
    says: ({ agent, revision, ending, by }, q) =>
      `${who(by, q)} stopped the rollout of revision ${revision} of ${q(agent)}${ending === 'superseded' ? ', by making another revision active' : ''}`,
    many: 'rollouts were stopped',
    view: rolloutPage,
  },
  'rollout.completed': {
    says: ({ agent, revision, by }, q) => `${who(by, q)} completed the rollout of revision ${revision} of ${q(agent)}`,
    many: 'rollouts were completed',
    view: rolloutPage,
  },
  'guard.refused': {
    says: ({ agent, revision }, q) =>
      `A guard found revision ${revision} of ${q(agent)} worse, but could not roll back, so it is still active`,
    many: 'guards could not roll back',
    view: ({ agent, revision }) => ofAgent(agent, `/evaluations?revision=${revision}`),
  },
  'review.requested': {
    says: ({ agent, revision, by }, q) => `Draft ${revision} of ${q(agent)}, from ${who(by, q)}, awaits review`,
    many: 'saves await review',
    view: ({ agent, revision }) => ofAgent(agent, `/revisions/${revision}?activate=${revision}`),
  },
  'approval.waiting': {
    says: ({ agent, tool }, q) => `A call of ${q(tool)} by ${q(agent)} waits for approval`,
    many: 'calls wait for approval',
    view: runPage,
    overview: () => '/approvals',
  },
  'write.unknown': {
    says: ({ agent, tool }, q) => `It is not known whether a call of ${q(tool)} by ${q(agent)} went through`,
    many: 'writes have an unknown outcome',
    view: runPage,
    overview: () => '/',
  },
  'trigger.disabled': {
    says: ({ agent, queue, revision, by }, q) =>
      queue
        ? `${q(agent)} takes no more cases from ${q(queue)}, which revision ${revision} does not consume`
        : `${who(by, q)} switched off a trigger of ${q(agent)}`,
    many: 'triggers were switched off',
    view: ({ agent }) => ofAgent(agent, '/wiring'),
  },
  'run.failed': {
    says: ({ agent, revision }, q) => `A run of ${q(agent)} failed${revision ? ` on revision ${revision}` : ''}`,
    many: 'runs failed',
    view: runPage,
    overview: (agent) => `${agent ? ofAgent(agent, '') : ''}/runs?status=failed`,
  },
  test: {
    says: ({ by }, q) => `${who(by, q)} sent this test notice`,
    many: 'test notices were sent',
    view: () => '/notices',
  },
};

const AGENTS_NAMED = 10;

function countsByAgent({ notices }: Message): [agent: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { data } of notices) counts.set(String(data.agent), (counts.get(String(data.agent)) ?? 0) + 1);
  return [...counts].sort(([, left], [, right]) => right - left);
}

function linkOf(message: Message): string {
  const { type, data } = message.notices.at(-1)!;
  const [wording, agents] = [WORDINGS[type], countsByAgent(message)];
  const only = agents.length === 1 ? String(data.agent) : undefined;
  const overview = message.notices.length > 1 ? wording.overview?.(only) : undefined;
  const link = new URL(message.console + (overview ?? (only ? wording.view(data) : '/')));
  link.searchParams.set('workspace', message.workspace);
  return link.href;
}

/** The first line says it all. */
function linesOf(message: Message, quote: Quote): string[] {
  const { type, data } = message.notices.at(-1)!;
  const by = message.person && actorName(String(data.by), { name: message.person, email: null });
  const latest = WORDINGS[type].says(by ? { ...data, by } : data, quote);
  if (message.notices.length === 1) return [latest];
  const agents = countsByAgent(message);
  const named = agents.slice(0, AGENTS_NAMED).map(([agent, times]) => `${quote(agent)} (${times})`);
  const rest = agents.length > AGENTS_NAMED ? `, and ${count(agents.length - AGENTS_NAMED, 'other agent')}` : '';
  const whose = agents.length === 1 ? quote(data.agent) : named.join(', ') + rest;
  return [`${message.notices.length} ${WORDINGS[type].many}: ${whose}`, `The latest: ${latest}`];
}

/** A tool's name may be any text. */
const oneLine: Quote = (name) => String(name).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Escaping stops links and mentions in brackets, `verbatim` and `parse` those without, and a code span formatting. */
export function forSlack(message: Message): object {
  const quote: Quote = (name) => `\`${escaped(oneLine(name).replaceAll('`', "'"))}\``;
  const where = message.workspace === 'default' ? '' : `, workspace ${quote(message.workspace)}`;
  const lines = linesOf(message, quote).map((line) => `${line}.`);
  const text = [...lines, `<${escaped(linkOf(message))}|Open in Revline>${where}`].join('\n');
  const blocks = [{ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } }];
  return { text, blocks, parse: 'none', unfurl_links: false };
}

export function forProgram(message: Message, notice: Notice): object {
  const { type, timestamp, data } = notice;
  return { type, timestamp, data: { ...data, link: linkOf({ ...message, notices: [notice] }) } };
}

export function forMail(message: Message): { subject: string; text: string } {
  const lines = linesOf(message, oneLine);
  const { timestamp, data } = message.notices.at(-1)!;
  const { failedAt, ...facts } = data;
  const details = Object.entries({ ...facts, time: timestamp }).flatMap(([name, value]) =>
    value === null ? [] : `${`${name}:`.padEnd(11)}${oneLine(value)}`,
  );
  const text = [...lines.map((line) => `${line}.`), '', linkOf(message), '', ...details, ''].join('\n');
  return { subject: lines[0]!, text };
}
