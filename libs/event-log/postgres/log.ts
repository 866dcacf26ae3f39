import type { Seal } from '#libs/domain/kernel/sealed';
import { type Content, type EntryText, type EventLog, outcomeOfLateAppend } from '../event-log.js';
import { sharedLookUp } from '../shared-look-up.js';
import type { Outage } from '../unavailable.js';
import type { Notices } from './notices.js';
import { type Connection, type Pool, RolledBack } from './pool.js';
import { base64, decoded, lengthOf, lines, NOW, STANDBY } from './sql.js';
import type { StoreClock } from './store-clock.js';

const UNIQUE_VIOLATION = '23505';

/**
 * A node that freezes in its turn loses it to the idle timeout. That timer stops between the messages of a statement
 * with parameters, so all that a turn sends is scripts, each of which is one message.
 */
const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = '4s';
  SET LOCAL synchronous_commit = on;`;

const SEALS = "ARRAY(SELECT decode(seal, 'hex') FROM unnest($2::text[]) AS seal)";

const PIECES = 'revline.pieces';

/** PostgreSQL logs the whole message of a statement that fails, and no erasure reaches that log. So content goes ahead. */
function handOver(contents: Content[]): string {
  return `SELECT FROM set_config('${PIECES}', ${base64(contents.map(({ text }) => text).join('\n'))}, true)`;
}

interface Parts {
  reading: Pool;
  writing: Pool;
  notices: Notices;
  clock: StoreClock;
  outage: Outage;
}

/** The primary key makes appends safe. The turn only makes them fair, so losing it is harmless. */
export class PostgresLog implements EventLog {
  /** The open transaction that holds the lock. The append in it commits, which passes the turn on. */
  private turn: Connection | undefined;
  private readonly name: string;

  constructor(
    private readonly workspace: string,
    private readonly parts: Parts,
  ) {
    this.name = decoded(base64(workspace));
  }

  readonly length = sharedLookUp(async () => {
    const [row] = await this.select<{ length: number }>(`SELECT ${lengthOf('$1')}::float8 AS length, ${STANDBY}`);
    return row?.length ?? 0;
  });

  async read(from: number, limit: number): Promise<EntryText[]> {
    const rows = await this.select<{ entry: string }>(
      `SELECT entry, ${STANDBY} FROM revline_entries
       WHERE workspace = $1 AND position >= $2 AND position < $3 ORDER BY position`,
      from,
      from + limit,
    );
    // With no row to say so, it may be a standby that lags.
    if (rows.length === 0) await this.length();
    return rows.map(({ entry }) => entry);
  }

  async pick(positions: number[]): Promise<EntryText[]> {
    const rows = await this.select<{ entry: string }>(
      `SELECT (SELECT entry FROM revline_entries WHERE workspace = $1 AND position = wanted), ${STANDBY}
       FROM unnest($2::bigint[]) WITH ORDINALITY AS asked (wanted, place) ORDER BY place`,
      positions,
    );
    return rows.map(({ entry }) => entry);
  }

  async append(at: number, entries: EntryText[], contents: Content[]): Promise<'ok' | 'conflict' | 'unknown'> {
    const { writing, notices, outage } = this.parts;
    const { turn } = this;
    this.turn = undefined;
    const connection = turn ?? (await writing.take());
    try {
      const [row] = await connection.script<{ added: boolean }>(
        `${turn ? '' : BEGIN} ${handOver(contents)}`,
        `${this.insertion(at, entries, contents)}; COMMIT`,
      );
      if (row?.added) {
        notices.announce(this.workspace, at + entries.length);
        return 'ok';
      }
    } catch (error) {
      if (!(error instanceof RolledBack && error.sqlState === UNIQUE_VIOLATION)) {
        const unavailable = outage.failed(error);
        if (error instanceof RolledBack) throw unavailable;
        return 'unknown';
      }
    } finally {
      connection.release();
    }
    return outcomeOfLateAppend(this, at, entries);
  }

  async withTurn<Result>(work: (length?: number) => Promise<Result>): Promise<Result> {
    const { writing, clock, outage } = this.parts;
    const connection = await writing.take();
    // The length is a statement of its own, so that its snapshot is taken once the lock is held.
    const take = `${BEGIN} SELECT pg_advisory_xact_lock(hashtext('revline turn'), hashtext(${this.name}));
      SELECT ${lengthOf(this.name)}::float8 AS length, ${NOW} AS now, ${STANDBY}`;
    const start = await clock
      .setBy(() => connection.script<{ length: number; now: number }>(take))
      .catch((error: unknown) => Promise.reject(outage.failed(error)));
    this.turn = connection;
    try {
      return await work(start?.length);
    } finally {
      if (this.turn === connection) {
        this.turn = undefined;
        await connection.script('ROLLBACK').catch(() => undefined);
        connection.release();
      }
    }
  }

  async contents(seals: readonly Seal[]): Promise<Map<Seal, string>> {
    const rows = await this.select<{ seal: Seal; piece: string | null }>(
      `SELECT wanted AS seal, (SELECT piece FROM revline_content WHERE workspace = $1 AND seal = decode(wanted, 'hex')), ${STANDBY}
       FROM unnest($2::text[]) AS wanted`,
      seals,
    );
    return new Map(rows.flatMap(({ seal, piece }) => (piece === null ? [] : [[seal, piece]])));
  }

  async erase(seals: readonly Seal[]): Promise<void> {
    await this.select(`DELETE FROM revline_content WHERE workspace = $1 AND seal = ANY (${SEALS})`, seals);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private select<Row>(sql: string, ...parameters: unknown[]): Promise<Row[]> {
    return this.parts.reading.rows<Row>(sql, [this.workspace, ...parameters]);
  }

  private insertion(at: number, entries: EntryText[], contents: Content[]): string {
    const sent = lines(base64(entries.join('\n')));
    const seals = lines(base64(contents.map(({ seal }) => seal).join('\n')));
    const pieces = lines(`current_setting('${PIECES}')`);
    return `
      WITH log AS MATERIALIZED (SELECT ${this.name} AS name WHERE ${lengthOf(this.name)} = ${at}),
      entries AS (
        INSERT INTO revline_entries
        SELECT name, ${at} + place - 1, entry FROM log, unnest(${sent}) WITH ORDINALITY AS sent (entry, place)
      ),
      content AS (
        INSERT INTO revline_content
        SELECT name, decode(seal, 'hex'), piece FROM log, unnest(${seals}, ${pieces}) AS sent (seal, piece)
        ON CONFLICT DO NOTHING
      )
      SELECT EXISTS (SELECT FROM log) AS added`;
  }
}
