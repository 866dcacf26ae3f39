import pg from 'pg';
import { DataSource, type QueryRunner } from 'typeorm';
import type { Outage } from '../unavailable.js';

const CONNECT_MILLISECONDS = 5000;
/** A store that has gone silent counts as away after this long. */
const ANSWER_MILLISECONDS = 10_000;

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

  /** Several statements in one message and one round trip. It gives all their rows. */
  async script<Row extends pg.QueryResultRow>(sql: string): Promise<Row[]> {
    const results = await this.guarded(() => this.client.query<Row>(sql));
    return [results].flat().flatMap(({ rows }) => rows);
  }

  release(): void {
    void this.runner.release();
  }

  /** Ends it, and with it any transaction and lock. */
  discard(): void {
    this.client.end().catch(() => undefined);
    this.release();
  }

  private async guarded<Result>(query: () => Promise<Result>): Promise<Result> {
    try {
      return await query();
    } catch (error) {
      // After a timeout it is still busy, and after an error it is in a failed transaction.
      this.discard();
      throw error instanceof pg.DatabaseError && error.severity === 'ERROR'
        ? new RolledBack(error.code, error.message)
        : error;
    }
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
      extra: { connectionString: url, query_timeout: ANSWER_MILLISECONDS, keepAlive: true },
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
