import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import type { EventLog } from '#libs/event-log/event-log';
import { decodeEntry, FORMAT_VERSION, NewerLogError, UnusableLogError } from '#libs/event-log/format';
import { requireFinishedMigration } from '#libs/event-log/migration';
import type { Keys } from '#libs/keys/keys';

export function keyFingerprint(keys: Keys): string {
  return keys.digest('fingerprint', '');
}

/** An empty log is anybody's. */
export async function requireOwnLog(log: EventLog, name: string, keys: Keys): Promise<void> {
  const [first] = await log.read(0, 1);
  if (first === undefined) return;
  if (name === DEFAULT_WORKSPACE) await requireFinishedMigration(log);
  const { event } = decodeEntry(first);
  if (event.type !== 'LogStarted' || event.workspace !== name)
    throw new UnusableLogError(`The log in the place of "${name}" is not that workspace's.`);
  if (event.data.format !== FORMAT_VERSION)
    throw new NewerLogError(`The log of "${name}" is in format ${event.data.format}`);
  if (event.data.key !== keyFingerprint(keys)) {
    throw new UnusableLogError(
      `The log of "${name}" was made with another key. Start with that key, as REVLINE_KEY or in the data folder's key file.`,
    );
  }
}
