import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../support/postgres-cluster.js';

/** Each does its harm to one node or to the database, and undoes it before it resolves. */
export const FAULTS = {
  async 'kill a node'(node) {
    await node.kill();
    await node.start();
  },
  /** For longer than a turn's idle timeout, so that it wakes up to a log that has moved on. */
  async 'freeze a node'(node) {
    node.signal('SIGSTOP');
    await sleep(5000);
    node.signal('SIGCONT');
  },
  async 'cut connections'(node) {
    node.proxy.refusing = true;
    node.proxy.cut();
    await sleep(1000);
    node.proxy.refusing = false;
  },
  async 'lose the replies to appends'(node) {
    for (let lost = 0; lost < 5; lost++) {
      node.proxy.loseReplyTo = 'INSERT INTO revline_entries';
      await sleep(200);
    }
    node.proxy.loseReplyTo = undefined;
  },
  /** For longer than the leases of the steady workers. */
  async 'crash the database, for 10 s'(_node, database) {
    await database.stop();
    await sleep(10_000);
    await database.start();
  },
  async "fill the database's disk"(node, database) {
    await sql(database.url, 'UPDATE faults SET disk_full = true');
    await node.untilReadiness(503);
    await sleep(7000);
    await sql(database.url, 'UPDATE faults SET disk_full = false');
    await node.untilReadiness(200);
  },
  async "fill a node's disk"(node) {
    node.limitFileSize(0);
    await node.untilReadiness(503);
    node.limitFileSize('unlimited');
    await node.untilReadiness(200);
  },
  /** The nodes go by the database's clock. */
  async 'set the clock a year ahead, for 2 s'(_node, database) {
    await sql(database.url, "UPDATE faults SET leap = '1 year'");
    await sleep(2000);
    await sql(database.url, "UPDATE faults SET leap = '0'");
  },
};
