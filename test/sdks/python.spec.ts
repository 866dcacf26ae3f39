// The Python SDK's tests are pytest's. Each of them is shown and counted here.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';

const python = resolve('.venv/bin/python');
const name = 'the Python SDK and its examples';

if (existsSync(python)) {
  const pytest = spawnSync(python, ['-m', 'pytest', '--verbose', '--color=no', '--tb=short'], {
    cwd: 'sdks/python',
    encoding: 'utf8',
    timeout: 900_000,
  });
  const results = [...pytest.stdout.matchAll(/^tests\/(\S+::.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b/gm)];

  for (const [, id, outcome] of results) test(id, () => expect(outcome).toBe('PASSED'));

  test(`pytest passes ${name}`, () => {
    if (pytest.status !== 0) throw new Error(`${pytest.stdout}${pytest.stderr}`);
    expect(results.length).toBeGreaterThan(0);
  });
} else {
  process.stderr.write(`Skipped, because \`npm run install:python\` has not been run: ${name}\n`);
  test.skip(name, () => undefined);
}
