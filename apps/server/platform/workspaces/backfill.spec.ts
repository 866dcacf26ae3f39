import { expect, test } from '@jest/globals';
import type { Backfill, ProjectionRunner, RunnerOptions } from '#libs/projection-runner/runner';
import { backfill, FAR_BEHIND } from './backfill.js';

/** Backfills more views than there can be threads, from a store that answers only when it is told to fail. */
function workspaceFarBehind() {
  const backfills: Backfill[] = [];
  const runners = [...'abcde'].map((name) => ({
    length: 0,
    projection: { name },
    waitFor: backfills.push.bind(backfills),
  }));
  let fail!: (error: Error) => void;
  const answer = new Promise((_, reject) => (fail = reject));
  answer.catch(() => undefined);
  const options = { tail: { log: { read: () => answer } }, readyAt: FAR_BEHIND, onError() {} };
  backfill(runners as unknown as ProjectionRunner[], options as unknown as RunnerOptions, new AbortController().signal);
  const end = () => (fail(new Error('The store is away')), Promise.all(backfills.map(({ ended }) => ended)));
  return { onThreads: backfills.length, end };
}

test("a workspace keeps its views while another's rebuild has the threads, which are free again afterwards", async () => {
  const [first, second] = [workspaceFarBehind(), workspaceFarBehind()];
  await Promise.all([first.end(), second.end()]);
  const third = workspaceFarBehind();
  await third.end();
  expect([first.onThreads, second.onThreads, third.onThreads]).toEqual([5, 0, 5]);
});
