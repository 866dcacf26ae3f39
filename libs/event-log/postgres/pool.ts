import pg from 'pg';
import { DataSource, type QueryRunner } from 'typeorm';
import type { Outage } from '../unavailable.js';

const CONNECT_MILLISECONDS = 5000;
/** A store that has gone silent counts as away after this long. */
const ANSWER_MILLISECONDS = 10_000;
const IS_A_STANDBY = 'it is a standby, whose answers may be stale. Name the primary';

/** The store's error, as opposed to a lost connection: the transaction is known to have been rolled back. */
export class RolledBack extends Error {
  constructor(
    readonly sqlState: string | undefined,
    message: string,
  ) {
    super(message);
  }
}

/** One connection, taken from a pool until it is released. */
export class Connection {
  constructor(
    readonly runner: QueryRunner,
    readonly client: pg.PoolClient,
  ) {}

  async rows<Row>(sql: string, parameters?: unknown[]): Promise<Row[]> {
    return this.guarded(() => this.runner.query(sql, parameters) as Promise<Row[]>);
  }

  /** Each text is one message of several statements, and all go in one round trip. It gives the rows of the last. */
  script<Row extends pg.QueryResultRow>(...texts: string[]): Promise<Row[]> {
    return this.guarded(async () => {
      const results = await Promise.all(texts.map((sql) => this.client.query<Row>(sql)));
      return results
        .slice(-1)
        .flat()
        .flatMap(({ rows }) => rows);
    });
  }

  release(): void {
    void this.runner.release();
  }

  /** Ends it, and with it any transaction and lock. */
  discard(): void {
    this.client.end().catch(() => undefined);
    this.release();
  }

  private async guarded<Row>(query: () => Promise<Row[]>): Promise<Row[]> {
    try {
      const rows = await query();
      if ((rows.at(-1) as { standby?: boolean } | undefined)?.standby) throw new Error(IS_A_STANDBY);
      return rows;
    } catch (error) {
      const rolledBack = error instanceof pg.DatabaseError && (await this.outlivedItsError());
      // After a timeout it is still busy, and a new one may reach the primary.
      this.discard();
      throw rolledBack ? new RolledBack(error.code, error.message) : error;
    }
  }

  /** An error that ends the session may have come after the commit. Its severity would tell, but is translated. */
  private outlivedItsError(): Promise<boolean> {
    return this.client.query('ROLLBACK').then(
      () => true,
      () => false,
    );
  }
}

export class Pool {
  private constructor(
    private readonly source: DataSource,
    private readonly outage: Outage,
  ) {}

  static async connect(url: string, size: number, outage: Outage): Promise<Pool> {
    const source = new DataSource({
      type: 'postgres',
      driver: pg,
      poolSize: size,
      applicationName: 'revline',
      connectTimeoutMS: CONNECT_MILLISECONDS,
      installExtensions: false,
      poolErrorHandler: (error) => outage.failed(error),
      extra: { connectionString: url, query_timeout: ANSWER_MILLISECONDS, keepAlive: true, pipeline: true },
    });
    return new Pool(await source.initialize(), outage);
  }

  async take(): Promise<Connection> {
    const runner = this.source.createQueryRunner();
    try {
      return new Connection(runner, (await runner.connect()) as pg.PoolClient);
    } catch (error) {
      throw this.outage.failed(error);
    }
  }

  async rows<Row>(sql: string, parameters?: unknown[]): Promise<Row[]> {
    const connection = await this.take();
    try {
      return await connection.rows<Row>(sql, parameters);
    } catch (error) {
      throw this.outage.failed(error);
    } finally {
      connection.release();
    }
  }

  close(): Promise<void> {
    return this.source.destroy();
  }
}
