import { setTimeout as sleep } from 'node:timers/promises';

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
  async 'crash the database'(_node, database) {
    await database.stop();
    await database.start();
  },
};
