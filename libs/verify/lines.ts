import { Fault } from './fault.js';

/** Well above the longest event, which is a 10 MiB file in base64. */
const LONGEST_LINE_CHARACTERS = 32 * 1024 * 1024;

/** The lines of each chunk. Node's readline has no limit, and also breaks at U+2028, which JSON strings may hold. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string[], void> {
  const decoder = new TextDecoder();
  let [rest, count] = ['', 0];
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    if (lines[0].length > LONGEST_LINE_CHARACTERS)
      throw new Fault(`Line ${count + 1} is longer than any event can be.`);
    rest = lines.pop() ?? '';
    count += lines.length;
    yield lines;
  }
  yield [rest + decoder.decode()];
}
