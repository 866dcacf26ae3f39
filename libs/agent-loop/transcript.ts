import { LIMITS } from '#libs/configuration/limits';
import type { Message } from '#libs/models/conversation';

/** JSON spends at most six bytes on a UTF-16 unit, and the rest of a step needs room too. */
const SAFE_LENGTH = LIMITS.valueBytes / 16;

/** A message as a step of a run's transcript: in the form of OpenAI's chat messages, and cut to fit a step. */
export function asStep(message: Message): object {
  const whole = chatMessage(message, Infinity);
  if (Buffer.byteLength(JSON.stringify(whole)) <= LIMITS.valueBytes) return whole;
  const calls = message.role === 'assistant' ? (message.toolCalls?.length ?? 0) : 0;
  return chatMessage(message, Math.floor(SAFE_LENGTH / (calls + 1)));
}

function chatMessage(message: Message, longest: number): object {
  const cut = (text: string): string =>
    (text.length > longest ? `${text.slice(0, longest)}… [cut from ${text.length} characters]` : text).toWellFormed();
  const content = cut(message.text);
  switch (message.role) {
    case 'user':
      return { role: 'user', content };
    case 'assistant': {
      const calls = message.toolCalls?.map((call) => ({
        id: call.id,
        type: 'function',
        function: { name: cut(call.name), arguments: cut(call.arguments) },
      }));
      return { role: 'assistant', content, ...(calls?.length ? { tool_calls: calls } : {}) };
    }
    case 'tool': {
      const { call, isError } = message;
      return {
        role: 'tool',
        tool_call_id: call.id,
        name: cut(call.name),
        content,
        ...(isError ? { is_error: true } : {}),
      };
    }
  }
}
