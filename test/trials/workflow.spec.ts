import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readExamples } from '#libs/example-file/example-file';

const isInstalled = spawnSync('actionlint', ['-version']).status === 0;
if (!isInstalled) process.stderr.write('Skipped, because actionlint is not on the PATH: the example workflow\n');

(isInstalled ? test : test.skip)('actionlint finds no fault in the example workflow', () => {
  const { status, stdout } = spawnSync('actionlint', ['examples/pull-request/trial.yml'], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('the examples beside it can be read', () => {
  const path = 'examples/pull-request/refunds.examples.yaml';
  expect(readExamples(readFileSync(path), path).map(({ criteria }) => criteria?.length)).toEqual([1, 2]);
});
