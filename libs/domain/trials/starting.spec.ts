import { expect, test } from '@jest/globals';
import type { StateReader } from '../kernel/state.js';
import { given } from '../testing/given.js';
import { changed } from '../testing/release-steps.js';
import { finished, requested, theRun } from '../testing/run-steps.js';
import { erasing } from '../testing/steps.js';
import { aDraft, trial, tried } from '../testing/trial-steps.js';
import { trialExamples } from './state.js';

const past = [requested({ input: 'A secret', claim: true }), finished()];
const replaying = { examples: [{ run: 'run-1' }] };
const input = (state: StateReader) => theRun(state).input;

test('a past run shares its input, which cannot be erased while the trial runs', () => {
  given(aDraft, past)
    .when(tried(1, replaying))
    .thenExpect(({ state }) =>
      expect(state.get(trialExamples, [trial, 0])).toMatchObject({ run: 'run-1', seals: { input: input(state) } }),
    );
  given(aDraft, past, tried(1, replaying)).when(erasing(input)).thenRefused('content-in-use', trial);
  given(aDraft, past, tried(1, replaying))
    .when(erasing(input, {}, 'stops'))
    .then('TrialConcluded', 'ContentErased');
});

test('one whose input was erased is left out, on record', () => {
  given(aDraft, past, erasing(input))
    .when(tried(1, { examples: [{ run: 'run-1' }, { input: 1 }] }))
    .then(['TrialStarted', { size: 1, leftOut: 1 }], 'TrialExampleAdded');
  given(aDraft, past, erasing(input)).when(tried(1, replaying)).thenRefused('content-erased');
});

test('the base may be any revision that has been active', () => {
  given(aDraft, changed(), changed())
    .when(tried(1, { revision: 3, base: 1 }))
    .then(['TrialStarted', { base: { revision: 1 }, candidate: { revision: 3 } }], 'TrialExampleAdded');
  given(aDraft)
    .when(tried(1, { revision: 1, base: 2 }))
    .thenRefused('never-active');
});
