import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { scratchFolder } from './scratch.js';

const DEBIAN = '/usr/lib/postgresql';
const debianVersions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];

/** The folder of PostgreSQL's server programs, if they are installed. */
export const postgresPrograms = [
  ...debianVersions.map((version) => join(DEBIAN, version, 'bin')),
  ...(process.env.PATH ?? '').split(delimiter),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function sql(url, text, values) {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a new, empty database on the server that `url` names. */
export async function createDatabase(url) {
  const name = `revline_${randomBytes(6).toString('hex')}`;
  await sql(url, `CREATE DATABASE ${name}`);
  return new URL(name, url).href;
}

export async function dropDatabase(url) {
  await sql(new URL('postgres', url).href, `DROP DATABASE ${new URL(url).pathname.slice(1)} WITH (FORCE)`);
}

/** PostgreSQL refuses to run as root. */
export function owner() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  return { uid: id('-u'), gid: id('-g') };
}

/** A PostgreSQL server of its own, in a scratch folder, on a free loopback port and with no Unix socket. */
export class PostgresCluster {
  #child;
  /** More variables for the server's next start. */
  env = {};

  get #isRunning() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** Only what measures or crashes the server needs it `durable`. */
  async create({ durable = false } = {}) {
    if (!postgresPrograms)
      throw new Error("PostgreSQL's server is not installed. On Debian: apt-get install postgresql");
    this.folder = durable ? mkdtempSync(join(tmpdir(), 'revline-postgres-')) : scratchFolder('revline-postgres-');
    this.runAs = { ...owner(), cwd: this.folder };
    this.port = await freePort();
    this.settings = { port: this.port, listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync: durable };
    const password = randomBytes(12).toString('hex');
    this.url = `postgres://revline:${password}@127.0.0.1:${this.port}/postgres`;
    writeFileSync(join(this.folder, 'password'), password);
    if (this.runAs.uid) chownSync(this.folder, this.runAs.uid, this.runAs.gid);
    const options = [
      '-Ddata',
      '-Urevline',
      '--pwfile=password',
      '--auth=password',
      '-EUTF8',
      '--no-locale',
      '--no-sync',
    ];
    await promisify(execFile)(join(postgresPrograms, 'initdb'), options, this.runAs);
    await this.start();
    return this;
  }

  /** A streaming standby of `primary`, which takes the same password. */
  async follow(primary) {
    this.folder = mkdtempSync(join(tmpdir(), 'revline-postgres-'));
    this.runAs = { ...owner(), cwd: this.folder };
    this.port = await freePort();
    this.settings = { ...primary.settings, port: this.port };
    this.url = Object.assign(new URL(primary.url), { port: this.port }).href;
    if (this.runAs.uid) chownSync(this.folder, this.runAs.uid, this.runAs.gid);
    const options = ['-Ddata', `-d${primary.url}`, '--write-recovery-conf', '--checkpoint=fast', '--no-sync'];
    await promisify(execFile)(join(postgresPrograms, 'pg_basebackup'), options, this.runAs);
    await this.start();
    return this;
  }

  async start() {
    const settings = Object.entries(this.settings).map(([name, value]) => `--${name}=${value}`);
    const options = { ...this.runAs, env: { ...process.env, ...this.env }, stdio: 'ignore' };
    const child = (this.#child = spawn(join(postgresPrograms, 'postgres'), ['-Ddata', ...settings], options));
    while (!(await sql(this.url, 'SELECT').catch(() => undefined))) {
      if (!this.#isRunning) throw new Error(`PostgreSQL exited with ${child.exitCode ?? child.signalCode}`);
      await sleep(50);
    }
  }

  /** At once and with no checkpoint, as in a crash. */
  async stop() {
    if (!this.#isRunning) return;
    this.#child.kill('SIGQUIT');
    await once(this.#child, 'exit');
  }

  async remove() {
    await this.stop();
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }

  createDatabase() {
    return createDatabase(this.url);
  }
}
