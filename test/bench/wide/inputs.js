// Texts and runs of the sizes that people reach only after a while. The same number gives the same text.
import { randomUUID } from 'node:crypto';

const WORDS = `the a customer order refund flight booking before after never always check confirm ask cabin bag policy
  payment card within days unless agent transfer reason cancel change seat price total Zürich 東京 first then`.split(
  /\s+/,
);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function prose(seed, length) {
  let [text, state] = [`${seed}.`, seed + 1];
  while (text.length < length) text += ` ${WORDS[(state = (state * 48_271) % 2_147_483_647) % WORDS.length]}`;
  return text;
}

/** Instructions of so many lines, after so many edits that each rewrote a few of them. */
export function instructions(lineCount, edits, linesInAnEdit = 1) {
  const seeds = times(lineCount, (line) => line);
  for (let edit = 1; edit <= edits * linesInAnEdit; edit++) seeds[(edit * 7919) % lineCount] = lineCount + edit;
  return seeds.map((seed) => prose(seed, 70)).join('\n');
}

/** Those that an evaluator judges. */
export const criteria = (count) =>
  times(count, (index) => ({ text: prose(index, 80), severity: ['critical', 'medium', 'low'][index % 3] }));

export const PAID = { text: 'Says that it paid', check: { kind: 'contains', text: 'Paid' } };

/** Chat messages in which the model asks, calls a tool, and reads its reply. */
export function transcript(stepCount, stepLength, seed = 0) {
  return times(stepCount, (index) => {
    const [content, id] = [prose(seed + index, stepLength), `call-${index - (index % 3)}`];
    if (index % 3 === 0) return { role: 'user', content };
    if (index % 3 === 2) return { role: 'tool', tool_call_id: id, content };
    const call = { name: index % 2 ? 'book_flight' : 'find_flight', arguments: JSON.stringify({ note: content }) };
    return { role: 'assistant', content: null, tool_calls: [{ id, type: 'function', function: call }] };
  });
}

/** A run that has just happened. One in 20 fails, and one in 7 misses `PAID`. */
export function report(agent, revision, index, more) {
  const now = new Date().toISOString();
  return {
    id: randomUUID(),
    agent,
    revision,
    startedAt: now,
    endedAt: now,
    outcome: index % 20 === 19 ? 'failed' : 'completed',
    input: prose(index, 200),
    output: `${index % 7 === 0 ? 'Left open' : 'Paid'} ${prose(index, 200)}`,
    usage: { model: 'openai:gpt-4o', inputTokens: 900, outputTokens: 90 },
    ...more,
  };
}

export const examples = (count) =>
  times(count, (index) => ({
    name: `Order ${index}`,
    input: prose(index, 300),
    criteria: [{ text: 'Names the order', check: { kind: 'contains', text: `${index}.` } }],
  }));
