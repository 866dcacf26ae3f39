import { afterAll, beforeAll, describe } from '@jest/globals';
import { PostgresCluster, postgresPrograms } from './postgres-cluster.js';

/** `describe` with a scratch PostgreSQL server, skipped with a notice where that is not installed. */
export function describeWithPostgres(name: string, body: (cluster: PostgresCluster) => void) {
  if (!postgresPrograms) process.stderr.write(`Skipped, because PostgreSQL's server is not installed: ${name}\n`);
  (postgresPrograms ? describe : describe.skip)(name, () => {
    const cluster = new PostgresCluster();
    beforeAll(() => cluster.create());
    body(cluster);
    afterAll(() => cluster.remove());
  });
}
