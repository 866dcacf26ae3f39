import { exactJson, isJsonObject } from '#libs/configuration/json';
import type { Answer, Message, Prompt, Tool, ToolCall, Usage } from '#libs/models/conversation';
import { cutOff } from '#libs/models/model-error';

const QUOTED_CHARACTERS = 1000;

export interface ToolResult {
  text: string;
  isError?: boolean;
}

/** Something to tell the model, or the end of the loop. */
export type Outcome<End> = ToolResult | { end: End };

export interface LoopTool<End> extends Tool {
  /** What the model should hear of is an error result. A throw ends the loop. */
  run(input: Record<string, unknown>): Outcome<End> | Promise<Outcome<End>>;
}

export interface Loop<End> {
  generate(prompt: Prompt): Promise<Answer>;
  system: string;
  /** The conversation so far. Tool calls at its end that have no result yet are run first, so a loop can resume. */
  messages: readonly Message[];
  tools: readonly LoopTool<End>[];
  /** What an answer that calls no tool comes to. */
  onAnswer(answer: Answer): Outcome<End>;
  /** Hears each new message before anything is done about it. It enforces limits by throwing. */
  record(message: Message, usage?: Usage): Promise<void>;
  signal: AbortSignal;
}

/** Lets a model call tools, one at a time and in its order, until a tool or an answer ends it. */
export async function runLoop<End>(loop: Loop<End>): Promise<End> {
  const { system, tools, signal } = loop;
  const messages = [...loop.messages];
  const append = async (message: Message, usage?: Usage): Promise<void> => {
    messages.push(message);
    await loop.record(message, usage);
  };

  for (;;) {
    for (const call of unanswered(messages)) {
      signal.throwIfAborted();
      const outcome = await makeCall(call, tools);
      if ('end' in outcome) return outcome.end;
      await append({ role: 'tool', call: { id: call.id, name: call.name }, ...outcome });
    }

    signal.throwIfAborted();
    const answer = await loop.generate({ system, messages: [...messages], tools });
    const { usage, truncated, ...message } = answer;
    await append(message, usage);
    if (truncated) throw cutOff();
    if (answer.toolCalls.length > 0) continue;
    const outcome = loop.onAnswer(answer);
    if ('end' in outcome) return outcome.end;
    await append({ role: 'user', text: outcome.text });
  }
}

function makeCall<End>(call: ToolCall, tools: readonly LoopTool<End>[]): Outcome<End> | Promise<Outcome<End>> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool)
    return { text: `There is no tool "${call.name}". Call only the tools that you were given.`, isError: true };
  const notMade = (fault: string): ToolResult => ({
    text: `The call was not made: ${fault}. Mend these arguments, and call again: ${call.arguments.slice(0, QUOTED_CHARACTERS)}`.toWellFormed(),
    isError: true,
  });
  let input: unknown;
  try {
    input = exactJson(call.arguments);
  } catch (error) {
    return notMade(error instanceof SyntaxError ? 'its arguments are not valid JSON' : (error as Error).message);
  }
  return isJsonObject(input) ? tool.run(input) : notMade('its arguments are not a JSON object');
}

function unanswered(messages: readonly Message[]): ToolCall[] {
  const index = messages.findLastIndex(({ role }) => role !== 'tool');
  const last = messages[index];
  return last?.role === 'assistant' ? (last.toolCalls ?? []).slice(messages.length - index - 1) : [];
}
