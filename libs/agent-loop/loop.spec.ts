import { expect, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import type { Answer, Message, Prompt } from '#libs/models/conversation';
import { ModelError } from '#libs/models/model-error';
import { type Loop, runLoop } from './loop.js';
import { patiently } from './patience.js';
import { asStep } from './transcript.js';

const usage = { inputTokens: 3, outputTokens: 2 };
const call = (name: string, id = name) => ({ id, name, arguments: JSON.stringify({ id }) });
const says = (text: string, ...toolCalls: Answer['toolCalls']): Answer => ({
  role: 'assistant',
  text,
  toolCalls,
  usage,
  truncated: false,
});

function scripted(answers: Answer[], changes: Partial<Loop<string>> = {}) {
  const happened: string[] = [];
  const prompts: Prompt[] = [];
  const ended = runLoop<string>({
    generate: async (prompt) => answers[prompts.push(prompt) - 1],
    system: 'Help.',
    messages: [{ role: 'user', text: 'Hello' }],
    tools: [
      { name: 'look', inputSchema: {}, run: ({ id }) => (happened.push(`ran ${id}`), { text: `saw ${id}` }) },
      { name: 'submit', inputSchema: {}, run: () => ({ end: 'submitted' }) },
    ],
    onAnswer: ({ text }) => ({ end: text }),
    record: async ({ role, text }) => void happened.push(`${role}: ${text}`),
    signal: new AbortController().signal,
    ...changes,
  });
  return { ended, happened, prompts };
}

test('each message is recorded before anything is done about it', async () => {
  const { ended, happened, prompts } = scripted([says('Looking', call('look', 'a'), call('look', 'b')), says('Done')]);
  expect(await ended).toBe('Done');
  expect(happened).toEqual(['assistant: Looking', 'ran a', 'tool: saw a', 'ran b', 'tool: saw b', 'assistant: Done']);
  expect(prompts.map(({ messages }) => messages.length)).toEqual([1, 4]);
});

test('a tool can end the loop, and an answer can be sent back', async () => {
  const answers = [says('Done'), says('', call('submit'), call('look'))];
  const { ended, happened } = scripted(answers, { onAnswer: () => ({ text: 'Call submit.' }) });
  expect(await ended).toBe('submitted');
  expect(happened).toEqual(['assistant: Done', 'user: Call submit.', 'assistant: ']);
});

test('a resumed loop runs only the calls that have no result', async () => {
  const messages: Message[] = [
    says('', call('look', 'a'), call('look', 'b')),
    { role: 'tool', call: call('look', 'a'), text: 'saw a' },
  ];
  const { ended, happened } = scripted([says('Done')], { messages });
  await ended;
  expect(happened).toEqual(['ran b', 'tool: saw b', 'assistant: Done']);
});

test('no tool runs after an abort', async () => {
  const stop = new AbortController();
  const record = async () => stop.abort(new Error('Stopped'));
  const { ended, happened } = scripted([says('', call('look'))], { signal: stop.signal, record });
  await expect(ended).rejects.toThrow('Stopped');
  expect(happened).toEqual([]);
});

test.each([
  [true, 5],
  [false, 1],
])('a failure whose retryable is %s gets %i attempts', async (retryable, expected) => {
  let attempts = 0;
  const fail = async () => Promise.reject(new ModelError(`Attempt ${++attempts}`, retryable, 0));
  await expect(patiently(fail, new AbortController().signal)).rejects.toThrow(`Attempt ${expected}`);
});

test('a message too large for a step is cut, and says so', () => {
  const huge = '\u0000'.repeat(LIMITS.valueBytes);
  const step = JSON.stringify(asStep(says(huge, { id: 'a', name: 'look', arguments: JSON.stringify({ huge }) })));
  expect(Buffer.byteLength(step)).toBeLessThan(LIMITS.valueBytes);
  expect(step).toContain(`[cut from ${huge.length} characters]`);
});
