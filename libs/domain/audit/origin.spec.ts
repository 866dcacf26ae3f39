import { test } from '@jest/globals';
import { given, step } from '../testing/given.js';
import { recordRestore } from './decisions.js';
import { changeOrigin } from './origin.js';

const restored = step(recordRestore, { contradicts: null }, 'The disk failed');
const changed = step(changeOrigin);

test('a log keeps its origin unless it was restored', () => given().when(changed).thenRefused('not-restored'));

test('a restore allows one change', () => given(restored, changed).when(changed).thenRefused('not-restored'));

test('the next restore allows another', () => given(restored, changed, restored).when(changed).then('OriginChanged'));
