import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';
import { scratchFolder } from './scratch.js';
import { until } from './until.js';

const PROGRAMS = ['litewitness', 'witnessctl', 'ssh-agent', 'ssh-add', 'ssh-keygen'];
const missing = PROGRAMS.filter((program) => spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0);

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The real program, with an ssh-agent of its own. */
export class Litewitness {
  url!: string;
  key!: string;
  private folder!: string;
  private readonly processes: ChildProcess[] = [];

  constructor(readonly name: string) {}

  get settings() {
    return { url: this.url, key: this.key };
  }

  async start() {
    const cwd = (this.folder = scratchFolder());
    const run = (program: string, ...args: string[]) =>
      execFileSync(program, args, { cwd, env: { PATH: process.env.PATH, SSH_AUTH_SOCK: 'agent' }, stdio: 'pipe' });
    run('ssh-keygen', '-t', 'ed25519', '-N', '', '-f', 'key');
    this.processes.push(spawn('ssh-agent', ['-D', '-a', join(cwd, 'agent')], { stdio: 'ignore' }));
    await until(() => expect(existsSync(join(cwd, 'agent')) && run('ssh-add', 'key')).toBeTruthy());
    const fingerprint = String(run('ssh-keygen', '-lf', 'key')).split(' ')[1];
    // It cannot name a port that it chose, and another test may take ours first.
    await until(async () => {
      const address = `127.0.0.1:${await freePort()}`;
      const flags = ['-name', this.name, '-ssh-agent', 'agent', '-key', fingerprint, '-listen', address];
      const child = spawn('litewitness', flags, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
      this.processes.push(child);
      let log = '';
      child.stderr.on('data', (chunk) => (log += chunk));
      this.url = `http://${address}`;
      await until(async () => {
        if (child.exitCode !== null) return;
        expect(log).toContain('listening');
        expect(await (await fetch(this.url)).text()).toContain(this.name);
      });
      expect(child.exitCode).toBeNull();
      this.key = /vkey="?([^\s"]+)/.exec(log)![1];
    });
  }

  /** What its operator does for a new log. It fails while the witness writes to their database. */
  async admit({ origin, verifierKey }: { origin: string; verifierKey: string }) {
    for (const args of [['add-log'], ['add-key', '-key', verifierKey]]) {
      const options = { cwd: this.folder, env: process.env, stdio: 'pipe' } as const;
      await until(() => execFileSync('witnessctl', [...args, '-origin', origin], options));
    }
  }

  async stop() {
    const running = this.processes.filter(({ exitCode }) => exitCode === null);
    await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function describeWithWitnesses(title: string, body: (one: Litewitness, other: Litewitness) => void) {
  if (missing.length > 0) process.stderr.write(`Skipped, because the PATH lacks ${missing.join(', ')}: ${title}\n`);
  (missing.length > 0 ? describe.skip : describe)(title, () => {
    const both = [new Litewitness('one.example/w'), new Litewitness('other.example/w')] as const;
    beforeAll(() => Promise.all(both.map((witness) => witness.start())));
    afterAll(() => Promise.all(both.map((witness) => witness.stop())));
    body(...both);
  });
}
