import { expect, test } from '@jest/globals';
import type { Loan, ProjectionRunner, RunnerOptions } from '#libs/projection-runner/runner';
import { backfill, FAR_BEHIND } from './backfill.js';

/** Backfills more views than there can be threads, from a store that answers only when it is told to fail. */
function workspaceFarBehind() {
  const loans: Loan[] = [];
  const runners = [...'abcde'].map((name) => ({ length: 0, projection: { name }, lend: loans.push.bind(loans) }));
  let fail!: (error: Error) => void;
  const answer = new Promise((_, reject) => (fail = reject));
  answer.catch(() => undefined);
  const options = { tail: { log: { read: () => answer } }, readyAt: FAR_BEHIND, onError() {} };
  backfill(runners as unknown as ProjectionRunner[], options as unknown as RunnerOptions, new AbortController().signal);
  const end = () => (fail(new Error('The store is away')), Promise.all(loans.map(({ ended }) => ended)));
  return { lent: loans.length, end };
}

test("a workspace keeps its views while another's rebuild has the threads, which are free again afterwards", async () => {
  const [first, second] = [workspaceFarBehind(), workspaceFarBehind()];
  await Promise.all([first.end(), second.end()]);
  const third = workspaceFarBehind();
  await third.end();
  expect([first.lent, second.lent, third.lent]).toEqual([5, 0, 5]);
});
