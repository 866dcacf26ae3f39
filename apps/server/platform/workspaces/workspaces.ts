import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { noop, type Observable } from 'rxjs';
import { Checker } from '#libs/checks/checker';
import type { Clock } from '#libs/clock/clock';
import type { Connectors } from '#libs/connectors/connectors';
import { Refusal } from '#libs/domain/kernel/refusal';
import { recorded, type RecordReader, scanAll } from '#libs/domain/kernel/state';
import { DEFAULT_WORKSPACE, workspaces } from '#libs/domain/workspace/state';
import type { Store } from '#libs/event-log/event-log';
import { UnusableLogError } from '#libs/event-log/format';
import { Keys } from '#libs/keys/keys';
import { Models } from '#libs/models/models';
import { fileNameFor } from '#libs/sqlite/files';
import { updateCatalog } from '../../features/tools/catalog.js';
import { requireNoMistake } from '../../features/tools/stray-names.js';
import type { DataFolder } from '../config/data-folder.js';
import type { OperatorFile } from '../config/operator-file.js';
import type { ContentReader } from '../content/content-reader.js';
import { Metrics } from '../metrics/metrics.js';
import { keepAnAdmin } from './admin-token.js';
import { setAsideOtherCheckpoints } from './checkpoints.js';
import { setAsideOtherJournals } from './journal-file.js';
import { Caretaker } from './on-demand.js';
import { OpenWorkspaces } from './open-workspaces.js';
import type { Workspace, WorkspaceOptions } from './workspace.js';

const RETRY_MILLISECONDS = 1000;
/** For so long a repeat of a creation finishes it. A later one would more likely find a log that was lost. */
const FOUNDING_MILLISECONDS = 24 * 3_600_000;

export interface DeploymentParts {
  folder: DataFolder;
  key: string;
  store: Store;
  operatorFile: OperatorFile;
  connectors: Connectors;
  clock: Clock;
  logger: Logger;
  /** Why the logs were put back from a backup. Each workspace records it at the start. */
  restored?: string;
}

/** Checks a request's credential against a workspace's state, and refuses by throwing. It may be asked twice. */
export type Admit<Admitted> = (state: RecordReader, keys: Keys, content: ContentReader) => Admitted | Promise<Admitted>;

export interface Entry<Admitted> {
  workspace: Workspace;
  /** The head when the request arrived. */
  position: number;
  admitted: Admitted;
}

/** This node: what it was started with, and its workspaces, which open on demand. */
export class Deployment {
  /** One for the node, so that a provider's cap on concurrent calls holds across all that use it. */
  readonly models: Models;
  readonly checker = new Checker();
  readonly metrics = new Metrics(this);
  private readonly stop = new AbortController();
  private started = false;
  /** The workspaces whose creation this node is about to answer. */
  private readonly founding = new Set<string>();
  private readonly open = new OpenWorkspaces((name) => this.optionsOf(name), this.stop.signal);
  private readonly caretaker: Caretaker;
  /** `default`, which lists the others and never closes. */
  home!: Workspace;

  constructor(
    readonly parts: DeploymentParts,
    /** Asked for only if `default` has no log yet. */
    private readonly firstAdminToken: () => string,
  ) {
    this.models = new Models(parts.operatorFile.models);
    setMaxListeners(0, this.stop.signal);
    this.caretaker = new Caretaker(this.open, parts.clock, parts.logger, this.stop.signal);
    this.open.opened$.subscribe(({ name }) => this.caretaker.opened(name));
  }

  /** Aborts when the server begins to stop. Requests that wait or stream end then; reactors, on `workspace.closing`. */
  get stopping(): AbortSignal {
    return this.stop.signal;
  }

  /** Those that are open. */
  get workspaces(): Workspace[] {
    return this.open.all;
  }

  /** Every workspace that is open, and then each one that opens. */
  get opened$(): Observable<Workspace> {
    return this.open.opened$;
  }

  waitingRuns(): Map<string, number> {
    return this.caretaker.waitingRuns();
  }

  unavailableWorkspaces(): string[] {
    return this.caretaker.unavailable();
  }

  async start(): Promise<void> {
    this.home = await this.open.open(DEFAULT_WORKSPACE);
    if (this.parts.restored !== undefined) await this.finishRestore();
    this.started = true;
  }

  /** From now on closed workspaces open for their timers, and this node follows what others append. */
  keepWatch(): void {
    const { store, clock } = this.parts;
    const noticeAll = (): void => this.names().forEach((name) => this.caretaker.notice(name));
    let cancelRetry = noop;
    const retry = (): void => {
      cancelRetry();
      if (!this.stopping.aborted) cancelRetry = clock.after(RETRY_MILLISECONDS, missed);
    };
    const missed = (): void => void this.home.writer.head().then(noticeAll).catch(retry);
    const moved = (name: string, length: number): void =>
      void this.exists(name).then((exists) => exists && this.caretaker.notice(name, length), retry);
    store.watch?.({ moved, missed });
    noticeAll();
    this.caretaker.round();
  }

  /**
   * The way into a workspace for every request. A closed one opens only for a caller whom `admit` accepts. Undefined
   * if there is no such workspace. Work that goes on for long then holds `workspace.usage`.
   */
  async enter<Admitted>(name: string, admit: Admit<Admitted>): Promise<Entry<Admitted> | undefined> {
    let workspace = this.open.find(name);
    while (!workspace) {
      if (!(await this.exists(name))) return undefined;
      await this.openFor(name, admit);
      workspace = this.open.find(name);
    }
    workspace.usage.hold();
    try {
      const position = await workspace.writer.head();
      const admitted = await admit(workspace.writer.state, workspace.keys, workspace.content);
      workspace.usage.noteRequest();
      return { workspace, position, admitted };
    } finally {
      workspace.usage.release();
    }
  }

  findOpen(name: string): Workspace | undefined {
    return this.open.find(name);
  }

  /** Begins the log of a workspace that `default` has just listed. */
  async found(name: string): Promise<void> {
    const { createdAt } = recorded(this.home.writer.state, workspaces, [name]);
    if (this.parts.clock.now() - Date.parse(createdAt) <= FOUNDING_MILLISECONDS) this.founding.add(name);
    await this.enter(name, noop).finally(() => this.founding.delete(name));
  }

  beginToStop(): void {
    this.stop.abort();
  }

  async close(): Promise<void> {
    this.beginToStop();
    await this.open.closeAll();
    await this.checker.close();
    await this.parts.connectors.close();
  }

  /** `default` has put the restore on record as it opened. */
  private async finishRestore(): Promise<void> {
    const { folder, clock, logger } = this.parts;
    setAsideOtherJournals(folder.journals, this.names());
    for (const name of this.names()) {
      const workspace = await this.open.open(name);
      await keepAnAdmin(workspace, folder, clock.now(), logger);
      if (workspace !== this.home) await this.open.close(workspace);
    }
    setAsideOtherCheckpoints(folder.checkpoints, this.names(), clock.now());
  }

  private async openFor(name: string, admit: Admit<unknown>): Promise<void> {
    try {
      await this.open.glance(name, (state, length, content) => length > 0 && admit(state, this.keysOf(name), content));
      this.caretaker.closeIdle();
      await this.open.open(name);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.caretaker.failed(name, error);
      const cause = error instanceof UnusableLogError ? error.message : "The server's own log has the cause.";
      throw new Refusal('workspace-unavailable', `This node cannot serve the workspace. Tell its operator. ${cause}`);
    }
  }

  private names(): string[] {
    return Array.from(
      scanAll(this.home.writer.state, workspaces, [], ({ name }) => [name]),
      ({ name }) => name,
    );
  }

  private async exists(name: string): Promise<boolean> {
    const { writer } = this.home;
    if (writer.state.get(workspaces, [name])) return true;
    await writer.head();
    return writer.state.get(workspaces, [name]) !== undefined;
  }

  private keysOf(workspace: string): Keys {
    return new Keys(this.parts.key, workspace);
  }

  /** To begin a lost log again would hide the loss, and bring back a first token that may have been revoked. */
  private tokenToBegin(name: string, restored: string | undefined): string {
    if (restored !== undefined) this.parts.logger.warn({ workspace: name }, 'a workspace has no log, and begins empty');
    else if (!this.founding.has(name)) {
      throw new UnusableLogError(
        `The log of "${name}" is missing: it was lost, or its creation was cut short. Put it back, or start once with --restored REASON, which begins it empty, on record.`,
      );
    }
    return this.home.keys.token(recorded(this.home.writer.state, workspaces, [name]).command);
  }

  private optionsOf(name: string): WorkspaceOptions {
    const { folder, store, clock, logger, connectors } = this.parts;
    const restored = this.started ? undefined : this.parts.restored;
    return {
      name,
      store,
      views: join(folder.views, fileNameFor(name)),
      checkpoint: join(folder.checkpoints, fileNameFor(name)),
      journal: join(folder.journals, fileNameFor(name)),
      restored,
      hideSource: this.parts.operatorFile.serve.hideAgentSource,
      keys: this.keysOf(name),
      clock,
      logger: logger.child({ workspace: name }),
      firstAdminToken: name === DEFAULT_WORKSPACE ? this.firstAdminToken : () => this.tokenToBegin(name, restored),
      onAnswered: this.metrics.answered,
      onOpening: (context, workspace) => {
        // Before the catalog is touched, so that a start that fails changes nothing for the other nodes.
        if (name === DEFAULT_WORKSPACE) requireNoMistake(context.state, connectors);
        return updateCatalog(context, workspace, this);
      },
    };
  }
}
