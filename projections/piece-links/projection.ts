import type { Event } from '#libs/domain/kernel/event';
import type { LabelHashes } from '#libs/domain/kernel/labels';
import type { Connections, Entity, Projection, View } from '#libs/projection-runner/projection';

export interface PieceLinks {
  /** The events up to `head` that may have taken over this seal, or that belong with this run or label hash. */
  positions(key: string, head: number): number[];
}

/** The frequent events, which seal all of their pieces themselves. */
const NEVER_SHARE = new Set<Event['type']>([
  ...(['RunReported', 'RunStarted', 'RunStepsRecorded', 'RunFinished', 'LeaseRenewed', 'SpansReceived'] as const),
  ...(['RunEvaluated', 'RunScored', 'ToolCallFinished', 'ApprovalRequested'] as const),
]);

function keysOf(event: Event): (string | undefined)[] {
  const seals = Object.values<string | undefined>(event.seals);
  const { user, conversation }: LabelHashes = ('labels' in event.data && event.data.labels) || {};
  if (event.type === 'RunRequested') {
    const { source, replayOf } = event.data;
    return replayOf === undefined && (source === 'api' || source === 'webhook') ? [] : [...seals, replayOf];
  }
  if (event.type === 'ToolCalled') return [event.data.approval && event.seals.arguments, event.seals.reply];
  if (event.type === 'DeliveryAccepted') return [event.data.run];
  if (event.type === 'CaseAdded') return [user, conversation];
  return NEVER_SHARE.has(event.type) ? [] : [...seals, user, conversation];
}

/** It is enough to tell keys apart, and the reader looks at each event anyway. */
const KEY_LENGTH = 36;

const links: Entity = {
  name: 'links',
  tableName: 'links',
  withoutRowid: true,
  columns: { key: { type: 'text', primary: true }, position: { type: 'integer', primary: true } },
};

function open({ writing, reading }: Connections): View<PieceLinks> {
  const insert = writing.prepare('INSERT OR IGNORE INTO links (key, position) VALUES (?, ?)');
  const select = reading
    .prepare<[string, number], number>('SELECT position FROM links WHERE key = ? AND position <= ? ORDER BY position')
    .pluck();
  return {
    apply(batch) {
      for (const { event } of batch)
        for (const key of keysOf(event)) if (key) insert.run(key.slice(0, KEY_LENGTH), event.position);
    },
    reader: { positions: (key, head) => select.all(key.slice(0, KEY_LENGTH), head) },
  };
}

/** What an erasure needs beside the timeline. Seals are random and costly to index, so it holds only those that may be shared. */
export const pieceLinks: Projection<PieceLinks> = {
  name: 'piece-links',
  version: 1,
  entities: [links],
  follows: (type) => !NEVER_SHARE.has(type),
  open,
};
