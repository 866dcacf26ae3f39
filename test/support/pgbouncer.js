import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort, owner, sql } from './postgres-cluster.js';
import { until } from './until.js';

export const pgbouncerProgram = ['/usr/sbin', ...(process.env.PATH ?? '').split(delimiter)]
  .map((folder) => join(folder, 'pgbouncer'))
  .find(existsSync);

/** PgBouncer on a free loopback port, pooling by transaction, and otherwise with its defaults. */
export class PgBouncer {
  #child;
  #folder;
  #port;

  /** `url` is then the given one, by way of the pooler. */
  async start(url) {
    this.#folder = mkdtempSync(join(tmpdir(), 'revline-pgbouncer-'));
    this.#port = await freePort();
    this.url = Object.assign(new URL(url), { port: this.#port }).href;
    const runAs = owner();
    if (runAs.uid) chownSync(this.#folder, runAs.uid, runAs.gid);
    this.#configure(url);
    this.#child = spawn(pgbouncerProgram, ['pgbouncer.ini'], { ...runAs, cwd: this.#folder, stdio: 'ignore' });
    await until(() => sql(this.url, 'SELECT'));
    return this;
  }

  /** Goes to another server, while its clients stay connected. */
  async switchTo(url) {
    this.#configure(url);
    this.#child.kill('SIGHUP');
    const { port } = new URL(url);
    await until(async () => {
      if ((await sql(this.url, 'SHOW port'))[0].port !== port) throw new Error('PgBouncer has not switched');
    });
  }

  async stop() {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  #configure(url) {
    const { username, password, port } = new URL(url);
    writeFileSync(join(this.#folder, 'users'), `"${username}" "${password}"\n`);
    const settings = [
      '[databases]',
      `* = host=127.0.0.1 port=${port}`,
      '[pgbouncer]',
      'listen_addr = 127.0.0.1',
      `listen_port = ${this.#port}`,
      'unix_socket_dir =',
      'auth_file = users',
      'pool_mode = transaction',
    ];
    writeFileSync(join(this.#folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  }
}
