import { Controller, Get, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Deployment } from '../deployment/deployment.js';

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
    const logFailed = await this.deployment.home.writer.head().then(
      () => [],
      () => ['log'],
    );
    const runners = this.deployment.workspaces.flatMap(({ views }) => views.runners);
    const named = (wanted: string): string[] => [
      ...new Set(runners.filter(({ status }) => status === wanted).map(({ projection }) => projection.name)),
    ];
    const [failed, catchingUp] = [[...logFailed, ...named('failed')], named('catching-up')];
    const ready = failed.length + catchingUp.length === 0 && !this.deployment.stopping.aborted;
    // These leave the node ready: every node may meet the same bad log, and the other tenants must still be served.
    const unavailableWorkspaces = this.deployment.unavailableWorkspaces().length;
    reply.code(ready ? 200 : 503).send({ ready, failed, catchingUp, unavailableWorkspaces });
  }
}
