// Every client command, from launch to exit, against `revline whoami` plus the requests that the command cannot do without.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { medianTime, timed } from '../harness/figure.js';
import { scratchFolder } from '../harness/scratch.js';
import { COMMAND_STORIES } from './commands.js';
import { worstOf } from './worst.js';

const CLI = fileURLToPath(new URL('../../../dist/apps/cli/main.js', import.meta.url));

async function launch({ url, token }, cwd, line) {
  const connection = { REVLINE_URL: url, REVLINE_TOKEN: token, REVLINE_WORKSPACE: 'default' };
  const child = spawn(process.execPath, [CLI, ...line.split(' ')], {
    cwd,
    env: { ...process.env, ...connection, VISUAL: 'sed -i s/refund/repay/' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  child.stdout.resume();
  const [errors, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  // A verdict may exit 1, but says no "error:".
  if (code > 1 || errors.includes('error:')) throw new Error(`revline ${line}: ${errors}`);
}

export async function timeCommands(side, stories = COMMAND_STORIES) {
  const folder = scratchFolder();
  const start = await medianTime(3, () => launch(side, folder, 'whoami'));
  const times = [];
  async function revline(line, requests = () => undefined) {
    const milliseconds = await timed(() => launch(side, folder, line));
    const work = `\`revline ${line
      .replace(/--key .*/, '--key KEY')
      .replace(/[\da-f-]{36}/g, 'ID')
      .replace(/own-\w+/g, 'own')}\``;
    times.push({ work, milliseconds, needs: async () => start + (await timed(requests)) });
  }
  const save = (name, content) =>
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  for (const story of stories) await story({ ...side, revline, save, own: `own-${Date.now().toString(36)}` });
  return times;
}

export const measure = (sides) => worstOf('command', sides, timeCommands);
