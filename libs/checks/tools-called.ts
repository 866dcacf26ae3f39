import { z } from 'zod';

const named = z.object({ name: z.string() });

/** A call, as OpenAI's chat completions and responses, and Anthropic's messages, write one. */
const Call = z.union([
  z.object({ function: named }).transform((call) => call.function),
  named.extend({ type: z.enum(['tool_use', 'server_tool_use', 'mcp_tool_use', 'function_call']) }),
]);

const parts = z.array(z.unknown()).catch([]);
const AssistantMessage = z.object({ role: z.literal('assistant'), tool_calls: parts, content: parts });

/** The tools that a transcript's chat messages call. Steps of any other form call none. */
export function toolsCalled(steps: unknown[]): string[] {
  return steps.flatMap((step) => {
    const message = AssistantMessage.safeParse(step).data;
    const candidates = message ? [...message.tool_calls, ...message.content] : [step];
    return candidates.flatMap((candidate) => Call.safeParse(candidate).data?.name ?? []);
  });
}
