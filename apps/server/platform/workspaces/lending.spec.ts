import { expect, test } from '@jest/globals';
import { NEVER } from 'rxjs';
import { FAR_BEHIND, Lending } from './lending.js';

/** Has more views far behind than there can be threads, and a store that answers only when it is told to fail. */
function workspaceFarBehind() {
  let onThreads = 0;
  const runners = [...'abcde'].map((name) => ({ length: 0, projection: { name }, lend: () => ++onThreads }));
  let fail!: (error: Error) => void;
  const answer = new Promise((_, reject) => (fail = reject));
  answer.catch(() => undefined);
  const tail = { length: 0, length$: NEVER, log: { read: () => answer } };
  const lending = new Lending(runners, { tail, readyAt: FAR_BEHIND, onError() {} });
  return { onThreads, end: () => (fail(new Error('The store is away')), lending.close()) };
}

test("a workspace keeps its views while others' rebuilds have the threads, which are free again afterwards", async () => {
  const together = [workspaceFarBehind(), workspaceFarBehind(), workspaceFarBehind()];
  await Promise.all(together.map(({ end }) => end()));
  const later = workspaceFarBehind();
  await later.end();
  expect([together[0].onThreads, together[2].onThreads, later.onThreads]).toEqual([5, 0, 5]);
});
