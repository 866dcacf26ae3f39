import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Failure } from '../../base/errors.js';
import { canAsk } from '../../base/prompt.js';

/** As with git, it is a line for the shell, such as `code --wait`. */
export function editorCommand(): string {
  const command = process.env.VISUAL || process.env.EDITOR;
  if (command) return command;
  if (canAsk()) return 'vi';
  throw new Failure('There is no terminal, and no editor is named.', 'Set EDITOR, or use `revline save AGENT FILE`.');
}

export async function runEditor(command: string, file: string): Promise<void> {
  // Ctrl-C in the editor reaches this process too, and is the editor's business.
  const ignore = (): void => undefined;
  process.on('SIGINT', ignore);
  try {
    const editor = spawn('sh', ['-c', `trap : INT; ${command} "$@"`, 'sh', file], { stdio: 'inherit' });
    const [code, signal] = (await once(editor, 'exit')) as [number | null, string | null];
    if (code !== 0) throw new Failure(`The editor (${command}) exited with ${code ?? signal}, so nothing was changed.`);
  } finally {
    process.off('SIGINT', ignore);
  }
}
