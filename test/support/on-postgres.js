// Runs Jest with every TestServer on a database of its own, in one scratch PostgreSQL server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PostgresCluster } from './postgres-cluster.js';

const cluster = new PostgresCluster();
try {
  await cluster.create();
  const env = { ...process.env, REVLINE_TEST_POSTGRES: cluster.url };
  const jest = spawn('npm', ['run', '-s', 'jest', '--', ...process.argv.slice(2)], { env, stdio: 'inherit' });
  process.exitCode = (await once(jest, 'exit'))[0] ?? 1;
} finally {
  await cluster.remove();
}
