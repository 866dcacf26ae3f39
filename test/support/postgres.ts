import { afterAll, beforeAll, describe } from '@jest/globals';
import { PostgresCluster, postgresPrograms } from './postgres-cluster.js';

/** `describe`, skipped with a notice where PostgreSQL's server is not installed. */
export function describeIfPostgres(name: string, body: () => void) {
  if (postgresPrograms) return describe(name, body);
  process.stderr.write(`Skipped, because PostgreSQL's server is not installed: ${name}\n`);
  return describe.skip(name, body);
}

/** The same, with a scratch server for its tests. */
export function describeWithPostgres(name: string, body: (cluster: PostgresCluster) => void) {
  describeIfPostgres(name, () => {
    const cluster = new PostgresCluster();
    beforeAll(() => cluster.create());
    body(cluster);
    afterAll(() => cluster.remove());
  });
}
