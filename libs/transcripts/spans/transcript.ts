import { asStep } from '#libs/agent-loop/transcript';
import { isJsonObject } from '#libs/configuration/json';
import type { Message as Said, ToolCall } from '#libs/models/conversation';
import { type Call, type Message, type Part, readCall } from '../parts.js';
import type { ToolSpan } from './dialects.js';
import { compareDigits } from './span.js';

type Result = Extract<Part, { kind: 'result' }>;
type Reply = Extract<Said, { role: 'tool' }>;

/** It is of no known form, so a check knows that a call may be hidden there. */
const UNREAD = { unread: 'A span holds a message that is cut short, or of an unknown form.' };

interface Entry {
  /** The start of the span that first told of it. */
  time: string;
  said: (Said | typeof UNREAD)[];
}

interface Use {
  call: ToolCall;
  entry: Entry;
  /** A model asked for it in this trace, and not in the conversation before. */
  isOwn: boolean;
  reply?: Reply;
  hasSpan?: boolean;
}

function asText(value: unknown): string {
  if (typeof value === 'string') return value.toWellFormed();
  try {
    return value === null || value === undefined ? '' : JSON.stringify(value);
  } catch {
    return '[nested too deeply]';
  }
}

/** An image or a file is named by its type. Reasoning is left out, since only some calls repeat it. */
export function textOf({ role, parts }: Message): string {
  const said = (part: Part): string => {
    if (part.kind === 'text') return part.text;
    if (part.kind !== 'other' || role !== 'user') return '';
    return `[${isJsonObject(part.value) && typeof part.value.type === 'string' ? part.value.type : 'attachment'}]`;
  };
  return parts
    .map(said)
    .filter(Boolean)
    .join(role === 'user' ? '\n' : '')
    .toWellFormed();
}

function asCall({ id, name, arguments: sent }: Call): ToolCall {
  return { id: asText(id), name, arguments: asText(sent) };
}

function countUp(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

/**
 * Gathers the messages of model calls, each of which repeats those before it. A text, a call or a result is new if an
 * input has it more often than the transcript does. They are matched one by one, since APIs group them differently.
 */
export class Transcript {
  private readonly entries: Entry[] = [];
  private readonly counts = new Map<string, number>();
  /** Each user's text, after what it answered. */
  private readonly answers = new Set<string>();
  private readonly uses: Use[] = [];
  /** The latest call with each id, or of each name where it has none. */
  private readonly latest = new Map<string, Use>();

  /** The calls of the conversation's earlier turns, which other runs made. */
  private readonly earlier = new Set<Reply['call']>();

  addModelCall(time: string, input: Message[], output: Message[]): void {
    const inInput = new Map<string, number>();
    const lastTurn = input.findLastIndex(({ role }) => role !== 'user');
    const lastQuestion = input.findLastIndex(({ role }) => role === 'user');
    let before = '';
    input.forEach((message, index) => {
      const known = this.uses.length;
      this.add(time, message, false, (key) => {
        const isNew = countUp(inInput, key) > (this.counts.get(key) ?? 0);
        if (message.role !== 'user') before = key;
        else if (before !== '' && (isNew || index > lastTurn)) {
          // A second "yes" is new even where the first has been dropped from the input.
          const { size } = this.answers;
          return this.answers.add(before + key).size > size || isNew;
        }
        return isNew;
      });
      if (index < lastQuestion) for (const { call } of this.uses.slice(known)) this.earlier.add(call);
    });
    for (const message of output) this.add(time, message, true, () => true);
  }

  /** After all model calls. It adds only what they left out: a call, its result, or that it failed. */
  addToolCall(time: string, span: ToolSpan): void {
    const call = asCall(readCall({ id: span.id, arguments: span.arguments }, span.name) as Call);
    const fitting = this.uses.filter(
      ({ call: { id, name }, hasSpan }) => !hasSpan && (id && call.id ? id === call.id : name === call.name),
    );
    const isSame = (use: Use): boolean => use.call.arguments === call.arguments;
    let use = fitting.find((each) => each.isOwn && isSame(each)) ?? fitting.find(({ isOwn }) => isOwn);
    use ??= fitting.findLast((each) => (call.id && each.call.id) || isSame(each));
    if (!use) {
      use = { call, entry: { time, said: [{ role: 'assistant', text: '', toolCalls: [call] }] }, isOwn: true };
      this.entries.push(use.entry);
    }
    use.hasSpan = true;
    this.earlier.delete(use.call);
    if (!use.reply) use.entry.said.push((use.reply = { role: 'tool', call: use.call, text: asText(span.output) }));
    use.reply.isError ||= span.isError;
  }

  /** In the form of the worker's own steps. */
  steps(): object[] {
    return this.entries
      .toSorted((one, other) => compareDigits(one.time, other.time))
      .flatMap(({ said }) => said.map((each) => ('role' in each ? this.stepOf(each) : each)));
  }

  private stepOf(said: Said): object {
    const calls = said.role === 'tool' ? [said.call] : said.role === 'assistant' ? (said.toolCalls ?? []) : [];
    const isEarlier = calls.length > 0 && calls.every((call) => this.earlier.has(call));
    return isEarlier ? { ...asStep(said), earlierTurn: true } : asStep(said);
  }

  private add(time: string, message: Message, isOwn: boolean, isNew: (key: string) => boolean): void {
    const takes = (key: string): boolean => isNew(key) && countUp(this.counts, key) > 0;
    const entry: Entry = { time, said: [] };
    const whole = textOf(message);
    const text = whole.trim() !== '' && takes(`${message.role} ${whole.trim()}`) ? whole : '';
    const toolCalls: ToolCall[] = [];
    const replies: Reply[] = [];
    for (const part of message.parts) {
      if (part.kind === 'call' && takes(`call ${part.name} ${part.id ?? asText(part.arguments)}`)) {
        const use = { call: asCall(part), entry, isOwn };
        toolCalls.push(use.call);
        this.uses.push(use);
        this.latest.set(part.id ?? part.name, use);
      } else if (part.kind === 'result' && takes(`result ${part.id ?? asText(part.output)}`)) {
        replies.push(this.reply(part));
      }
    }
    if (message.role === 'user') entry.said = text ? [...replies, { role: 'user', text }] : replies;
    else entry.said = text || toolCalls.length > 0 ? [{ role: 'assistant', text, toolCalls }, ...replies] : replies;
    if (message.parts.some(({ kind }) => kind === 'unread') && takes('unread')) entry.said.push(UNREAD);
    if (entry.said.length > 0) this.entries.push(entry);
  }

  private reply({ id, name, output, isError }: Result): Reply {
    const use = this.latest.get(id ?? name ?? '');
    const call = use?.call ?? { id: asText(id), name: asText(name) };
    const reply: Reply = { role: 'tool', call, text: asText(output), isError };
    if (use) use.reply = reply;
    return reply;
  }
}
