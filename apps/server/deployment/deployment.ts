import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { ReplaySubject } from 'rxjs';
import { Checker } from '#libs/checks/checker';
import type { Clock } from '#libs/clock/clock';
import type { Connectors } from '#libs/connectors/connectors';
import { scanAll } from '#libs/domain/state';
import { type CreatedWorkspace, DEFAULT_WORKSPACE, workspaces } from '#libs/domain/workspace/state';
import type { Store } from '#libs/event-log/event-log';
import { Keys } from '#libs/keys/keys';
import { Models } from '#libs/models/models';
import { fileNameFor } from '#libs/sqlite/files';
import { updateCatalog } from '../gateway/catalog.js';
import { Workspace } from '../workspace/workspace.js';
import type { DataFolder } from './data-folder.js';
import type { OperatorFile } from './operator-file.js';

export interface DeploymentParts {
  folder: DataFolder;
  key: string;
  store: Store;
  operatorFile: OperatorFile;
  connectors: Connectors;
  clock: Clock;
  logger: Logger;
  /** Why the logs were put back from a backup. Each workspace that opens at the start records it. */
  restored?: string;
}

/** This node: what it was started with, and its open workspaces. */
export class Deployment {
  /** Every workspace that is open, and then each one that opens. */
  readonly opened$ = new ReplaySubject<Workspace>();
  /** One for the node, so that a provider's cap on concurrent calls holds across all that use it. */
  readonly models: Models;
  readonly checker = new Checker();
  private readonly open = new Map<string, Workspace>();
  private readonly opening = new Map<string, Promise<Workspace>>();
  private readonly stop = new AbortController();
  private started = false;

  constructor(readonly parts: DeploymentParts) {
    this.models = new Models(parts.operatorFile.models);
    setMaxListeners(0, this.stop.signal);
  }

  /** Aborts when the server begins to stop. Requests that wait or stream end then; reactors, on `workspace.closing`. */
  get stopping(): AbortSignal {
    return this.stop.signal;
  }

  get workspaces(): Workspace[] {
    return [...this.open.values()];
  }

  find(name: string): Workspace | undefined {
    return this.open.get(name);
  }

  private keysOf(workspace: string): Keys {
    return new Keys(this.parts.key, workspace);
  }

  /** `firstAdminToken` is asked for only if `default` has no log yet. */
  async start(firstAdminToken: () => string): Promise<Workspace> {
    const home = await this.openWorkspace(DEFAULT_WORKSPACE, firstAdminToken);
    for (const created of [...scanAll(home.writer.state, workspaces, [], ({ name }) => [name])])
      await this.openCreated(created);
    this.started = true;
    return home;
  }

  openCreated({ name, command }: CreatedWorkspace): Promise<Workspace> {
    return this.openWorkspace(name, () => this.keysOf(DEFAULT_WORKSPACE).token(command));
  }

  beginToStop(): void {
    this.stop.abort();
    for (const workspace of this.workspaces) workspace.beginToClose();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.opening.values());
    await Promise.all(this.workspaces.map((workspace) => workspace.close()));
    await this.checker.close();
    await this.parts.connectors.close();
    this.parts.folder.release();
  }

  private openWorkspace(name: string, firstAdminToken: () => string): Promise<Workspace> {
    const { folder, store, clock, logger, connectors } = this.parts;
    const views = join(folder.views, fileNameFor(name));
    const opening =
      this.opening.get(name) ??
      Workspace.open({
        name,
        store,
        views,
        checkpoint: join(folder.checkpoints, fileNameFor(name)),
        restored: this.started ? undefined : this.parts.restored,
        keys: this.keysOf(name),
        clock,
        logger: logger.child({ workspace: name }),
        firstAdminToken,
        onOpening: (context, workspace) => updateCatalog(context, workspace, connectors),
      }).then(
        (workspace) => {
          this.open.set(name, workspace);
          if (this.stopping.aborted) workspace.beginToClose();
          this.opened$.next(workspace);
          return workspace;
        },
        (error: unknown) => {
          this.opening.delete(name);
          throw error;
        },
      );
    this.opening.set(name, opening);
    return opening;
  }
}
