import type { Agent } from '#libs/api/routes/agents';
import { count, shortTime } from '#libs/wording/words';
import { dim, green, yellow } from './style.js';

export function byAndWhen(member: string | null, time: string | null): string | undefined {
  return time === null ? undefined : `${shortTime(time)} by ${member}`;
}

/** Of an agent or a run. */
export function modeOf({
  mode,
  paused,
  unenforced,
}: Pick<Agent, 'mode' | 'unenforced'> & { paused?: boolean }): string {
  const caveat = unenforced.length > 0 ? `, ${yellow(`${count(unenforced.length, 'tool')} unenforced`)}` : '';
  return `${mode === 'live' ? green('live') : `dry run${caveat}`}${paused ? `, ${yellow('paused')}` : ''}`;
}

/** Points to the commands that the user will likely want now. */
export function next(...commands: string[]): string {
  return dim(`Next: ${commands.map((command) => `revline ${command}`).join('  or  ')}`);
}

/** For a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Whoever came through npm or `node main.js` has no `revline` on their PATH, and in a checkout npx rebuilds it. */
export function aliasIfNeeded(): string[] {
  const [, script = ''] = process.argv;
  if (script.endsWith('/revline') && !process.env.npm_lifecycle_event) return [];
  return [`  alias revline=${shellWord(`node ${shellWord(script)}`)}`];
}
