import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { Projection } from '#libs/projection-runner/projection';
import { ProjectionRunner, type RunnerOptions } from '#libs/projection-runner/runner';
import { Snapshot } from '#libs/projection-runner/snapshot';
import { isDamage } from '#libs/sqlite/errors';
import { projectionsKept } from '#projections/all';
import { timeline } from '#projections/timeline/projection';
import { Lending } from './lending.js';

export function pastTheHead(field: string, position: number, head: number): Refusal {
  return new Refusal('invalid', `${field}: position ${position} is past the head of the log, which is ${head}.`);
}

const WRITE_STATE = 'write-state';

export function writeStateFile(folder: string): string {
  return join(folder, `${WRITE_STATE}.sqlite`);
}

/** Another version of Revline may have kept views that this one does not have. */
function removeUnknownViews(folder: string): void {
  const known = [WRITE_STATE, ...projectionsKept(true).map(({ name }) => name)];
  for (const file of readdirSync(folder)) {
    const name = /^(.+)\.sqlite(-wal|-shm)?$/.exec(file)?.[1];
    if (name !== undefined && !known.includes(name)) rmSync(join(folder, file), { force: true });
  }
}

/** A workspace's views. */
export class Views {
  private lending: Lending | undefined;

  private constructor(readonly runners: ProjectionRunner[]) {}

  static async open(options: RunnerOptions, hideSource = false): Promise<Views> {
    const views = new Views([]);
    try {
      for (const projection of projectionsKept(hideSource))
        views.runners.push(await ProjectionRunner.open(projection, options));
      removeUnknownViews(options.folder);
    } catch (error) {
      await views.close();
      throw error;
    }
    views.lending = new Lending(views.runners, options);
    return views;
  }

  /** Waits until these views reflect the position. */
  async at(wanted: readonly Projection[], position: number): Promise<Snapshot> {
    const runners = this.runners.filter(({ projection }) => wanted.includes(projection));
    const behind = runners.flatMap((runner) => runner.reach(position) ?? []);
    if (behind.length > 0) await Promise.all(behind);
    return new Snapshot(runners, position);
  }

  /** The position that an `asOf` means: -1 for a time before the log began. */
  async resolve(asOf: number | string, head: number): Promise<number> {
    if (typeof asOf === 'string')
      return (await this.at([timeline], head)).reader(timeline).positionAt(Date.parse(asOf), head);
    if (asOf > head) throw pastTheHead('asOf', asOf, head);
    return asOf;
  }

  /** SQLite does not say which file is damaged. If it is a view's, this stops the view, and gives its refusal. */
  explain(error: unknown): Refusal | undefined {
    return isDamage(error) ? this.runners.map((runner) => runner.checkFile()).find(Boolean) : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.lending?.close(), ...this.runners.map((runner) => runner.close())]);
  }
}
