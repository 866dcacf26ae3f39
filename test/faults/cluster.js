import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createClient } from '#libs/api/client';
import { freePort, PostgresCluster } from '../support/postgres-cluster.js';
import { FaultyProxy } from '../support/proxy.js';

const CLI = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));
const TOKEN = 'admin-token-for-the-faults';
const KEY = 'the-key-that-the-nodes-under-faults-share';

/** `revline serve` in a process of its own, which reaches the database through a proxy of its own. */
class Node {
  proxy = new FaultyProxy();
  #child;

  constructor(data, sabotage) {
    Object.assign(this, { data, sabotage });
  }

  async create(database) {
    await this.proxy.start(database);
    this.url = `http://127.0.0.1:${await freePort()}`;
    this.client = createClient({ url: this.url, token: TOKEN });
    await this.start();
  }

  async start() {
    const preload = this.sabotage ? ['--import', new URL('sabotage.js', import.meta.url).href] : [];
    const args = [...preload, CLI, 'serve', '--data', this.data, '--port', new URL(this.url).port];
    const env = {
      REVLINE_STORE: this.proxy.url,
      REVLINE_KEY: KEY,
      REVLINE_ADMIN_TOKEN: TOKEN,
      SABOTAGE: this.sabotage,
    };
    const child = (this.#child = spawn(process.execPath, args, { env }));
    this.stderr = '';
    child.stderr.on('data', (chunk) => (this.stderr = (this.stderr + chunk).slice(-2000)));
    await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
    this.requireRunning();
  }

  requireRunning() {
    if (!this.#isRunning()) throw new Error(`A node ended by itself: ${this.stderr}`);
  }

  signal(name) {
    this.#child.kill(name);
  }

  async kill() {
    if (!this.#isRunning()) return;
    this.signal('SIGKILL');
    await once(this.#child, 'exit');
  }

  #isRunning() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }
}

/** Three nodes and their PostgreSQL server, all on loopback and in scratch folders. */
export class Cluster {
  folder = mkdtempSync(join(tmpdir(), 'revline-faults-'));
  database = new PostgresCluster();

  constructor(sabotage) {
    this.nodes = [1, 2, 3].map((number) => new Node(join(this.folder, `node-${number}`), sabotage));
  }

  async create() {
    await this.database.create({ durable: true });
    const starts = await Promise.allSettled(this.nodes.map((node) => node.create(this.database.url)));
    for (const { reason } of starts) if (reason) throw reason;
  }

  /** Runs a client command in the scratch folder. */
  revline(...args) {
    const env = { REVLINE_URL: this.nodes[0].url, REVLINE_TOKEN: TOKEN };
    return promisify(execFile)(process.execPath, [CLI, ...args], { cwd: this.folder, env });
  }

  async remove() {
    for (const node of this.nodes) {
      await node.kill();
      await node.proxy.close();
    }
    await this.database.remove();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
