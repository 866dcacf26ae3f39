import type { ToolCall } from '#libs/api/routes/tools/calls';
import { cyan, dim, green, red, yellow } from '../../base/output/style.js';
import type { Naming } from '../../base/people.js';

const STATUS_STYLES: Record<ToolCall['status'], (text: string) => string> = {
  'in-flight': cyan,
  succeeded: green,
  failed: red,
  unknown: yellow,
  simulated: dim,
  replayed: dim,
  refused: red,
};

const LONGEST_CELL = 60;

export function callStatusOf({ status, reason, settled }: ToolCall, named: Naming): string {
  const more = reason ?? (settled && `settled by ${named(settled.by)}`);
  return STATUS_STYLES[status](status) + (more ? ` (${more})` : '');
}

/** For a table's last column. */
export function shortened(text: string): string {
  const characters = [...text];
  return characters.length > LONGEST_CELL ? `${characters.slice(0, LONGEST_CELL - 1).join('')}…` : text;
}

export function argumentsOf(call: Pick<ToolCall, 'arguments'>): string {
  return call.arguments === null ? '(erased)' : shortened(JSON.stringify(call.arguments));
}

export function callLine(call: ToolCall, named: Naming): string {
  return `${call.tool ?? '(erased)'} ${argumentsOf(call)}: ${callStatusOf(call, named)}`;
}
