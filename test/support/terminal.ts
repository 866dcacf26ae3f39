import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { CLI, type CliOptions, environment } from './cli.js';

/** Runs the command on a pseudo-terminal, which util-linux's `script` provides. */
export function onTerminal(command: string, { cwd, env }: CliOptions = {}) {
  const line = `stty cols 120; exec '${process.execPath}' '${CLI}' ${command}`;
  const child = spawn('script', ['--quiet', '--return', '--flush', '--command', line, '/dev/null'], {
    cwd,
    env: environment({ TERM: 'xterm', SHELL: '/bin/sh', ...env }),
  });
  let raw = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (chunk) => (raw += chunk));
  const screen = () => stripVTControlCharacters(raw).replaceAll('\r', '');
  const ended = once(child, 'close').then(([code]) => ({ code, raw, screen: screen() }));

  /** Waits for text that has not been waited for before, and gives the screen so far. */
  async function shows(text: string) {
    while (!screen().includes(text, seen)) {
      const isOver = await Promise.race([once(child.stdout, 'data').then(() => false), ended.then(() => true)]);
      if (isOver && !screen().includes(text, seen)) throw new Error(`Never showed "${text}":\n${screen()}`);
    }
    seen = screen().indexOf(text, seen) + text.length;
    return screen();
  }

  async function answer(question: string, keys: string) {
    await shows(question);
    child.stdin.write(keys);
  }

  return { shows, answer, ended, type: (keys: string) => child.stdin.write(keys) };
}
