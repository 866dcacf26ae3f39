import type { Event } from '../kernel/event.js';
import { Refusal } from '../kernel/refusal.js';
import { REVISER } from '../proposals/state.js';

/** A configuration is source of which some fields may be shown. Messages are shown, but for any system prompt. */
export type PieceKind = 'plain' | 'messages' | 'configuration' | 'source';

/** The names of the pieces that hold no source. A piece under a new name is source until it is listed. */
const PLAIN = new Set([
  ...['note', 'reason', 'provenance', 'model', 'email', 'person', 'credential', 'definitions', 'delivery', 'comment'],
  ...['name', 'arguments', 'reply'],
  ...['conversation', 'user', 'tags', 'traceId', 'variables'],
]);

/** What a named piece of an entry is. Whatever is said in a proposal, or by the reviser, may quote the source. */
export function kindOfPiece({ subject, actor }: Pick<Event, 'subject' | 'actor'>, name: string): PieceKind {
  if (actor === REVISER || subject.startsWith('proposal/')) return 'source';
  if (name === 'config') return 'configuration';
  if (name === 'steps' || name === 'input' || name === 'output') return 'messages';
  return PLAIN.has(name) ? 'plain' : 'source';
}

/** `consequence` completes "so …". */
export function sourceHidden(consequence: string): Refusal {
  return new Refusal('source-hidden', `This server hides agent source, so ${consequence}.`);
}
