import type { StateReader } from '#libs/domain/kernel/state';
import { LogTail } from '#libs/event-log/tail';
import { StateFollower } from '#libs/writer/state-follower';
import { ContentReader } from '../content/content-reader.js';
import { requireSignedLength } from './checkpoints.js';
import { Journal } from './journal.js';
import { requireOwnLog } from './own-log.js';
import { writeStateFile } from './views.js';
import type { WorkspaceOptions } from './workspace.js';

export type Peek<Seen> = (state: StateReader, length: number, content: ContentReader) => Seen | Promise<Seen>;

/** Reads a closed workspace's write state, brought up to its log's head. It opens no view and starts no reactor. */
export async function peekAt<Seen>({ name, store, files, keys }: WorkspaceOptions, read: Peek<Seen>): Promise<Seen> {
  const log = await store.open(name);
  let follower: StateFollower | undefined;
  let journal: Journal | undefined;
  try {
    await requireOwnLog(log, name, keys);
    follower = await StateFollower.open(writeStateFile(files.views), new LogTail(log));
    await follower.catchUp(await log.length());
    follower.flush();
    // After `read`, which turns strangers away.
    const { state } = follower;
    const seen = await read(state, follower.length, new ContentReader(log, () => state));
    requireSignedLength(files.checkpoint, name, follower.length);
    journal = new Journal(files.journal, log);
    await journal.requireContinued(name);
    await journal.catchUp(follower.length);
    return seen;
  } finally {
    await journal?.close();
    follower?.state.close();
    await log.close();
  }
}
