import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { createClient } from '#libs/api/client';
import { startServer } from '../../apps/server/server.js';
import { CLI, environment } from '../support/cli.js';

/** Somebody who types a page's commands into a shell, in a scratch folder that is also their home. */
export class Reader {
  readonly folder = mkdtempSync(join(tmpdir(), 'revline-docs-'));
  private readonly env: NodeJS.ProcessEnv = {
    NODE: process.execPath,
    CLI,
    HOME: this.folder,
    EDITOR: 'echo Be brief. >>',
  };
  private readonly endings: (() => unknown)[] = [() => rmSync(this.folder, { recursive: true, force: true })];

  write(path: string, content: string) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), content);
    return join(this.folder, path);
  }

  /** For a page that takes a running server for granted. Gives its admin's client. */
  async serve(operatorFile = {}) {
    const data = join(this.folder, 'data');
    const config = this.write('revline.yaml', JSON.stringify(operatorFile));
    const { url, close } = await startServer({ data, config, host: '127.0.0.1', port: 0, logLevel: 'error' });
    this.atTheEnd(close);
    const token = readFileSync(join(data, 'admin-token'), 'utf8').trim();
    Object.assign(this.env, { REVLINE_URL: url, REVLINE_TOKEN: token });
    return createClient({ url, token });
  }

  /** Gives what it printed, and throws with that if a command fails. */
  async play(script: string) {
    const shell = `${readFileSync('test/docs/terminal.bash', 'utf8')}\n${script}`;
    const options = { cwd: this.folder, env: environment(this.env), timeout: 110_000 };
    const playing = promisify(execFile)('bash', [this.write('page.bash', shell)], options);
    playing.child.stdin!.end();
    return (await playing).stdout;
  }

  atTheEnd(ending: () => unknown) {
    this.endings.unshift(ending);
  }

  async leave() {
    for (const ending of this.endings) await ending();
  }
}
