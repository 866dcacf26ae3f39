import { setMaxListeners } from 'node:events';
import { Inject, Injectable } from '@nestjs/common';
import { noop, Subject } from 'rxjs';
import type { Clock } from '#libs/clock/clock';
import { Refusal } from '#libs/domain/kernel/refusal';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { DEFAULT_WORKSPACE, workspaceNames, workspaces } from '#libs/domain/workspace/state';
import { UnusableLogError } from '#libs/event-log/format';
import { Keys } from '#libs/keys/keys';
import type { Answered } from '#libs/writer/writer';
import { NODE, type ServerNode } from '../config/node.js';
import type { ContentReader } from '../content/content-reader.js';
import { HandlerRegistry } from '../discovery/handlers.js';
import { discardUnknownAdminToken, issueAdminToken, keepAnAdmin, makeAdminToken } from './admin-token.js';
import { setAsideOtherCheckpoints } from './checkpoints.js';
import { setAsideOtherJournals } from './journal-file.js';
import { OnDemand } from './on-demand.js';
import { OpenWorkspaces } from './open-workspaces.js';
import { OpeningStep, type Workspace, type WorkspaceOptions } from './workspace.js';

const RETRY_MILLISECONDS = 1000;
/** For so long a repeat of a creation finishes it. A later one would more likely find a log that was lost. */
const FOUNDING_MILLISECONDS = 24 * 3_600_000;

/** Checks a request's credential against a workspace's state, and refuses by throwing. It may be asked twice. */
export type Admit<Admitted> = (state: RecordReader, keys: Keys, content: ContentReader) => Admitted | Promise<Admitted>;

export interface Entry<Admitted> {
  workspace: Workspace;
  /** The head when the request arrived. */
  position: number;
  admitted: Admitted;
}

/** This node's workspaces, which open on demand. */
@Injectable()
export class Workspaces {
  /** Each group of commands that a writer has answered. */
  readonly answered$ = new Subject<Answered>();
  private madeAdminToken = false;
  private readonly stop = new AbortController();
  private started = false;
  /** The workspaces whose creation this node is about to answer. */
  private readonly founding = new Set<string>();
  /** To be looked at. A request goes in by `enter`. */
  readonly open = new OpenWorkspaces((name) => this.optionsOf(name), this.stop.signal);
  readonly onDemand: OnDemand;
  /** `default`, which lists the others and never closes. */
  home!: Workspace;

  constructor(
    @Inject(NODE) private readonly node: ServerNode,
    @Inject(HandlerRegistry) private readonly handlers: HandlerRegistry,
  ) {
    setMaxListeners(0, this.stop.signal);
    this.onDemand = new OnDemand(this.open, node.clock, node.logger, this.stop.signal);
    this.open.opened$.subscribe(({ name }) => this.onDemand.opened(name));
  }

  /** Aborts when the server begins to stop. Requests that wait or stream end then; reactors, on `workspace.closing`. */
  get stopping(): AbortSignal {
    return this.stop.signal;
  }

  get clock(): Clock {
    return this.node.clock;
  }

  async start(): Promise<void> {
    this.home = await this.open.open(DEFAULT_WORKSPACE);
    if (this.node.options.restored !== undefined) await this.finishRestore();
    this.started = true;
    if (this.madeAdminToken) discardUnknownAdminToken(this.node.folder, this.home);
    if (this.node.options.resetAdminToken) await issueAdminToken(this.home, this.adminToken());
  }

  /** From now on closed workspaces open for their timers, and this node follows what others append. */
  keepWatch(): void {
    const { store, clock } = this.node;
    const noticeAll = (): void => this.names().forEach((name) => this.onDemand.notice(name));
    let cancelRetry = noop;
    const retry = (): void => {
      cancelRetry();
      if (!this.stopping.aborted) cancelRetry = clock.after(RETRY_MILLISECONDS, missed);
    };
    const missed = (): void => void this.home.writer.head().then(noticeAll).catch(retry);
    const moved = (name: string, length: number): void =>
      void this.exists(name).then((exists) => exists && this.onDemand.notice(name, length), retry);
    store.watch?.({ moved, missed });
    noticeAll();
    this.onDemand.round();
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

  /** Begins the log of a workspace that `default` has just listed. */
  async begin(name: string): Promise<void> {
    const { createdAt } = recorded(this.home.writer.state, workspaces, [name]);
    if (this.node.clock.now() - Date.parse(createdAt) <= FOUNDING_MILLISECONDS) this.founding.add(name);
    await this.enter(name, noop).finally(() => this.founding.delete(name));
  }

  beginToStop(): void {
    this.stop.abort();
  }

  async close(): Promise<void> {
    this.beginToStop();
    await this.open.closeAll();
  }

  /** `default` has put the restore on record as it opened. */
  private async finishRestore(): Promise<void> {
    const { folder, clock, logger } = this.node;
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
      await this.open.peek(name, (state, length, content) => length > 0 && admit(state, this.keysOf(name), content));
      this.onDemand.closeIdle();
      await this.open.open(name);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.onDemand.failed(name, error);
      const cause = error instanceof UnusableLogError ? error.message : "The server's own log has the cause.";
      throw new Refusal('workspace-unavailable', `This node cannot serve the workspace. Tell its operator. ${cause}`);
    }
  }

  private names(): string[] {
    return workspaceNames(this.home.writer.state);
  }

  private async exists(name: string): Promise<boolean> {
    const { writer } = this.home;
    if (writer.state.get(workspaces, [name])) return true;
    await writer.head();
    return writer.state.get(workspaces, [name]) !== undefined;
  }

  private keysOf(workspace: string): Keys {
    return new Keys(this.node.key, workspace);
  }

  private adminToken(): string {
    const { folder, options } = this.node;
    this.madeAdminToken = options.adminToken === undefined;
    return makeAdminToken(folder, options.adminToken);
  }

  /** To begin a lost log again would hide the loss, and bring back a first token that may have been revoked. */
  private tokenToBegin(name: string, restored: string | undefined): string {
    if (restored !== undefined) this.node.logger.warn({ workspace: name }, 'a workspace has no log, and begins empty');
    else if (!this.founding.has(name)) {
      throw new UnusableLogError(
        `The log of "${name}" is missing: it was lost, or its creation was cut short. Put it back, or start once with --restored REASON, which begins it empty, on record.`,
      );
    }
    return this.home.keys.token(recorded(this.home.writer.state, workspaces, [name]).command);
  }

  private optionsOf(name: string): WorkspaceOptions {
    const { folder, store, clock, logger } = this.node;
    const restored = this.started ? undefined : this.node.options.restored;
    return {
      name,
      store,
      files: folder.filesOf(name),
      restored,
      hideSource: this.node.operatorFile.serve.hideAgentSource,
      keys: this.keysOf(name),
      clock,
      logger: logger.child({ workspace: name }),
      firstAdminToken: () => (name === DEFAULT_WORKSPACE ? this.adminToken() : this.tokenToBegin(name, restored)),
      onAnswered: (answered) => this.answered$.next(answered),
      openingSteps: this.handlers.all(OpeningStep),
    };
  }
}
