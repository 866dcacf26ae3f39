import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Client, type Connection, createClient } from '#libs/api/client';
import type { Role } from '#libs/domain/access/roles';
import { bold, dim } from '../../base/output/style.js';
import { print } from '../../base/output/terminal.js';
import { shellWord } from '../../base/output/words.js';

export interface Chapter {
  title: string;
  play: (stage: Stage) => Promise<void>;
}

const CAST = {
  'editor-1': 'editor',
  'ops-1': 'operator',
  'auditor-1': 'auditor',
  scripted: 'worker',
} as const satisfies Record<string, Role>;

type Member = keyof typeof CAST | 'admin';

const REVLINE = fileURLToPath(new URL('../../main.js', import.meta.url));

/** Where the chapters play: a scratch folder, a server, and a token for each member of the cast. */
export class Stage {
  private constructor(
    private readonly folder: string,
    private readonly url: string,
    private readonly tokens: Record<Member, string>,
    readonly signal: AbortSignal,
  ) {}

  static async open(folder: string, admin: Connection, signal: AbortSignal): Promise<Stage> {
    const tokens: Record<string, string> = { admin: admin.token };
    for (const [name, role] of Object.entries(CAST)) {
      tokens[name] = (await createClient(admin).addMember({ name, role })).token;
    }
    return new Stage(folder, admin.url, tokens, signal);
  }

  narrate(...lines: string[]): void {
    print(['', ...lines]);
  }

  client(member: Member): Client {
    return createClient({ url: this.url, token: this.tokens[member] });
  }

  writeFile(name: string, text: string): Promise<void> {
    return writeFile(join(this.folder, name), text);
  }

  /** Shows a command, and runs it as that member. The demo fails if it does. */
  revline(member: Member, ...args: string[]): Promise<void> {
    return this.revlineExits(0, member, ...args);
  }

  async revlineExits(expected: number, member: Member, ...args: string[]): Promise<void> {
    print(['', `${dim(`${member} $`)} ${bold(`revline ${args.map(shellWord).join(' ')}`)}`]);
    const env = { REVLINE_URL: this.url, REVLINE_TOKEN: this.tokens[member], REVLINE_WORKSPACE: 'default' };
    const child = spawn(process.execPath, [REVLINE, ...args], {
      cwd: this.folder,
      env: { ...process.env, ...env },
      // With no input it never asks.
      stdio: ['ignore', 'inherit', 'inherit'],
      // Ctrl-C then reaches only the demo, which ends the command through its signal.
      detached: true,
      signal: this.signal,
    });
    const [code] = (await once(child, 'exit')) as [number | null];
    if (code !== expected) throw new Error(`The demo stops here, because \`revline ${args[0]}\` exited with ${code}.`);
  }
}
