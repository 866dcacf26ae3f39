import { statfs } from 'node:fs/promises';
import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { ProjectionRunner } from '#libs/projection-runner/runner';
import { DataFolder } from '../config/data-folder.js';
import { Reactors } from '../timers/reactors.js';
import type { Workspace } from '../workspaces/workspace.js';
import { Workspaces } from '../workspaces/workspaces.js';

function viewsThatAre(wanted: ProjectionRunner['status'], workspaces: Workspace[]): string[] {
  const runners = workspaces.flatMap(({ views }) => views.runners).filter(({ status }) => status === wanted);
  return [...new Set(runners.map(({ projection }) => projection.name))];
}

async function isDiskFull(folder: string): Promise<boolean> {
  const { blocks, bfree, bavail } = await statfs(folder);
  // Root may use the blocks that are kept in reserve. Some network file systems count none at all.
  return blocks > 0 && (process.getuid?.() === 0 ? bfree : bavail) === 0;
}

/** Appends that have failed are tried again, since a node that is not ready gets no command that would. */
async function logFails(home: Workspace, workspaces: Workspace[]): Promise<boolean> {
  const failing = workspaces.filter(({ writer }) => writer.time.appends.isFailing && !writer.isSuspect());
  const tries = await Promise.allSettled([home.writer.head(), ...failing.map(({ writer }) => writer.probe())]);
  return tries.some(({ status }) => status === 'rejected');
}

@Controller()
export class HealthController {
  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(DataFolder) private readonly folder: DataFolder,
    @Inject(Reactors) private readonly reactors: Reactors,
  ) {}

  @Get('healthz')
  health(): object {
    return { status: 'ok' };
  }

  /** It is open to anybody, so it names views and never workspaces. */
  @Get('readyz')
  async readiness(@Res() reply: FastifyReply): Promise<void> {
    const { home } = this.workspaces;
    const workspaces = this.workspaces.open.all;
    const failed = [
      ...((await logFails(home, workspaces)) ? ['log'] : []),
      ...((await isDiskFull(this.folder.path).catch(() => false)) ? ['disk'] : []),
      ...(this.reactors.down > 0 ? ['reactors'] : []),
      ...viewsThatAre('failed', workspaces),
    ];
    // The others open all the time, and their own queries wait for them.
    const catchingUp = viewsThatAre('catching-up', [home]);
    const ready = failed.length + catchingUp.length === 0 && !this.workspaces.stopping.aborted;
    // These leave the node ready: every node may meet the same bad log, and the other tenants must still be served.
    const unavailableWorkspaces = this.workspaces.onDemand.unavailable().length;
    reply.code(ready ? 200 : 503).send({ ready, failed, catchingUp, unavailableWorkspaces });
  }
}
