import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { openSession, requireAny } from '../bus/session.js';
import { bearerToken, type Request } from '../http/request.js';
import { Deployment } from '../workspaces/workspaces.js';

@Controller()
export class MetricsController {
  constructor(@Inject(Deployment) private readonly deployment: Deployment) {}

  /** It names workspaces, so it is for the admins of `default`. */
  @Get('metrics')
  async metrics(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    const { caller } = await openSession(this.deployment, DEFAULT_WORKSPACE, bearerToken(request));
    requireAny(caller, 'administer');
    const { registry } = this.deployment.metrics;
    reply.type(registry.contentType).send(await registry.metrics());
  }
}
