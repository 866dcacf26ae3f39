import type { Score } from '#libs/api/routes/evaluations';
import type { Run } from '#libs/api/routes/runs';
import { indented, valueLines } from '../../base/output/sections.js';
import { cyan, dim, green, red, yellow } from '../../base/output/style.js';
import type { Naming } from '../../base/people.js';

const STATUS_STYLES: Record<Run['status'], (text: string) => string> = {
  queued: dim,
  running: cyan,
  'awaiting-approval': yellow,
  completed: green,
  failed: red,
  interrupted: yellow,
  expired: red,
};

export function statusOf({ status, reason }: Run): string {
  return STATUS_STYLES[status](reason ? `${status} (${reason})` : status);
}

export function durationOf({ durationSeconds }: Run): string | undefined {
  return durationSeconds === null ? undefined : `${durationSeconds.toFixed(1)} s`;
}

export function scoreLine({ name, value, comment, by }: Score, named: Naming): string {
  return `${name}: ${value} ${dim(`by ${named(by)}`)}${comment ? `  ${comment}` : ''}`;
}

/** A step is any JSON, and by convention a chat message. */
export function stepLines(step: unknown): string[] {
  const { role, content, ...rest } = Object(step) as Record<string, unknown>;
  if (typeof role !== 'string') return valueLines(step);
  const others = Object.entries(rest).map(([key, value]) => dim(`${key}: ${JSON.stringify(value)}`));
  return [cyan(role), ...indented([...valueLines(content), ...others])];
}
