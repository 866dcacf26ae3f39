import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import type { Clock } from '#libs/clock/clock';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import { startLog } from '#libs/domain/workspace/decisions';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import type { EventLog, Store } from '#libs/event-log/event-log';
import { FORMAT_VERSION } from '#libs/event-log/format';
import { LogTail } from '#libs/event-log/tail';
import type { Keys } from '#libs/keys/keys';
import { type Answered, Writer } from '#libs/writer/writer';
import { pieceKindsView } from '#projections/piece-kinds/projection';
import type { WorkspaceFiles } from '../config/data-folder.js';
import { Erasures } from '../content/clearing.js';
import { ContentReader } from '../content/content-reader.js';
import { Checkpoints } from './checkpoints.js';
import { Journal } from './journal.js';
import { keyFingerprint, requireOwnLog } from './own-log.js';
import { NO_JOURNAL, restore } from './restore.js';
import { Usage } from './usage.js';
import { Views, writeStateFile } from './views.js';

/** Everybody waits for a workspace that opens, so it does not wait out a backup that holds up an erasure. */
const CLEARING_MILLISECONDS = 100;

/** A feature's decision that is on the log before the workspace serves anybody. */
export class OpeningStep {
  constructor(readonly decide: (context: Context, workspace: Workspace) => Decision) {}
}

export interface WorkspaceOptions {
  name: string;
  store: Store;
  files: WorkspaceFiles;
  /** Why the log was put back from a backup, if it was. */
  restored?: string;
  hideSource: boolean;
  keys: Keys;
  clock: Clock;
  logger: Logger;
  /** Asked for only if the workspace has no log yet. */
  firstAdminToken: () => string;
  openingSteps: OpeningStep[];
  onAnswered: (answered: Answered) => void;
}

/** One tenant's log, and all that this node derives from it. */
export class Workspace {
  readonly checkpoints: Checkpoints;
  readonly erasures: Erasures;
  readonly usage: Usage;
  private readonly attachments = new Map<unknown, object>();
  private readonly ending = new AbortController();
  /** Aborts when this node begins to close the workspace: it is idle, or the server stops. Reactors end then. */
  readonly closing: AbortSignal = this.ending.signal;
  readonly untilClosing: Promise<unknown> = once(this.closing, 'abort');
  /** What the workspace waits for as it closes. */
  readonly reactors: Promise<void>[] = [];

  private constructor(
    readonly name: string,
    readonly keys: Keys,
    readonly tail: LogTail,
    readonly writer: Writer,
    readonly content: ContentReader,
    readonly views: Views,
    private readonly journal: Journal,
    files: WorkspaceFiles,
    readonly clock: Clock,
    readonly logger: Logger,
  ) {
    this.erasures = new Erasures(tail.log, () => writer.state, logger);
    this.usage = new Usage(clock);
    this.checkpoints = new Checkpoints(this, files.checkpoint);
    setMaxListeners(0, this.closing);
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const { name, files, restored, hideSource, keys, clock, logger } = options;
    const log = await options.store.open(name);
    const opened: { close(): Promise<void> }[] = [log];
    try {
      await requireOwnLog(log, name, keys);
      const tail = new LogTail(log);
      // Before the writer, so that views which are far behind catch up while it does.
      const views = await Views.open(
        {
          folder: files.views,
          tail,
          readyAt: await log.length(),
          onError: (error, view) => logger.error({ err: error, view }, 'a view failed'),
        },
        hideSource,
      );
      opened.unshift(views);
      const pieceKinds = hideSource ? () => views.at([pieceKindsView], tail.length - 1) : undefined;
      const content: ContentReader = new ContentReader(log, () => writer.state, pieceKinds);
      const writer = await Writer.open({
        workspace: name,
        path: writeStateFile(files.views),
        tail,
        clock,
        onStored: (contents) => content.remember(contents),
        onAnswered: options.onAnswered,
        onError: (error) => logger.error({ err: error }, 'the writer failed'),
      });
      opened.unshift(writer);

      const journal = new Journal(files.journal, log);
      opened.unshift(journal);

      const workspace = new Workspace(name, keys, tail, writer, content, views, journal, files, clock, logger);
      if (restored === undefined) {
        await workspace.checkpoints.requireContinued();
        await journal.requireContinued(name);
        if (journal.isEmpty && tail.length > 0 && name === DEFAULT_WORKSPACE) logger.warn(NO_JOURNAL);
      }
      if (tail.length === 0) {
        const tokenHash = keys.tokenHash(options.firstAdminToken());
        await workspace.runAsServer((context) =>
          startLog(context, { log: randomUUID(), format: FORMAT_VERSION, key: keyFingerprint(keys) }, tokenHash),
        );
      }
      // Another node may have begun the log meanwhile.
      await requireOwnLog(log, name, keys);
      for (const { decide } of options.openingSteps)
        await workspace.runAsServer((context) => decide(context, workspace));
      if (restored !== undefined) await restore(workspace, journal, restored);
      await journal.catchUp(tail.length);
      // A failure is logged, and is no reason to stay down: the text is not served, and the next erasure tries again.
      await workspace.erasures.clear(CLEARING_MILLISECONDS).catch(() => undefined);
      journal.follow(tail, (error) => logger.error({ err: error }, 'the journal could not be written'));
      return workspace;
    } catch (error) {
      for (const part of opened) await part.close();
      throw error;
    }
  }

  get log(): EventLog {
    return this.tail.log;
  }

  /** Keeps one thing of its class for as long as the workspace is open. It ends its work on `closing`. */
  attach<Attachment extends object>(attachment: Attachment): Attachment {
    this.attachments.set(attachment.constructor, attachment);
    return attachment;
  }

  attached<Attachment>(kind: new (...parts: never[]) => Attachment): Attachment | undefined {
    return this.attachments.get(kind) as Attachment | undefined;
  }

  /** The same, but it is made when it is first asked for. */
  attachOnce<Attachment extends object>(kind: new (workspace: Workspace) => Attachment): Attachment {
    return this.attached(kind) ?? this.attach(new kind(this));
  }

  beginToClose(): void {
    this.ending.abort();
  }

  /** For the few commands that come before the server is up, and so before its command bus. */
  async runAsServer(decide: (context: Context) => Decision<unknown>): Promise<void> {
    const reply = await this.writer.submit({ actor: '@server', decide, answer: () => undefined });
    if ('error' in reply) throw reply.error;
  }

  async close(): Promise<void> {
    this.beginToClose();
    await Promise.all(this.reactors);
    await this.writer.close();
    await this.views.close();
    this.tail.close();
    await this.journal.close();
    await this.log.close();
  }
}
