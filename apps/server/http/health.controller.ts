import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { ProjectionRunner } from '#libs/projection-runner/runner';
import { Deployment } from '../deployment/deployment.js';
import type { Workspace } from '../workspace/workspace.js';

function viewsThatAre(wanted: ProjectionRunner['status'], workspaces: Workspace[]): string[] {
  const runners = workspaces.flatMap(({ views }) => views.runners).filter(({ status }) => status === wanted);
  return [...new Set(runners.map(({ projection }) => projection.name))];
}

@Controller()
export class HealthController {
  constructor(@Inject(Deployment) private readonly deployment: Deployment) {}

  @Get('healthz')
  health(): object {
    return { status: 'ok' };
  }

  /** It is open to anybody, so it names views and never workspaces. */
  @Get('readyz')
  async readiness(@Res() reply: FastifyReply): Promise<void> {
    const { home, workspaces } = this.deployment;
    const logFailed = await home.writer.head().then(
      () => [],
      () => ['log'],
    );
    const failed = [...logFailed, ...viewsThatAre('failed', workspaces)];
    // The others open all the time, and their own queries wait for them.
    const catchingUp = viewsThatAre('catching-up', [home]);
    const ready = failed.length + catchingUp.length === 0 && !this.deployment.stopping.aborted;
    // These leave the node ready: every node may meet the same bad log, and the other tenants must still be served.
    const unavailableWorkspaces = this.deployment.unavailableWorkspaces().length;
    reply.code(ready ? 200 : 503).send({ ready, failed, catchingUp, unavailableWorkspaces });
  }
}
