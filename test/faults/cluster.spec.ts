import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { describeIfPostgres } from '../support/postgres.js';

const faults = (...args: string[]) =>
  spawnSync(process.execPath, ['test/faults/main.js', '--seed', '1', ...args], { encoding: 'utf8', timeout: 200_000 });

describeIfPostgres('three real nodes on PostgreSQL', () => {
  test('keep every promise through one fault of each kind', () => {
    const { stdout, stderr, status } = faults('--seconds', '1');
    expect(stdout + stderr).toContain('Every promise held, and the export verifies.');
    expect(status).toBe(0);
  }, 240_000);

  test('are found out when their writer drops commands', () => {
    const { stdout, stderr, status } = faults('--seconds', '3', '--sabotage', 'drop-commands');
    expect(stdout + stderr).toMatch(/^lost (request|case|activation|finish)/m);
    expect(status).toBe(1);
  }, 240_000);
});
