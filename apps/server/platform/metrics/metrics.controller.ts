import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { openSession, requireAny } from '../bus/session.js';
import { bearerToken, type Request } from '../http/request.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { Metrics } from './metrics.js';

@Controller()
export class MetricsController {
  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(Metrics) private readonly figures: Metrics,
  ) {}

  /** It names workspaces, so it is for the admins of `default`. */
  @Get('metrics')
  async metrics(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
    const { caller } = await openSession(this.workspaces, DEFAULT_WORKSPACE, bearerToken(request));
    requireAny(caller, 'administer');
    const { registry } = this.figures;
    reply.type(registry.contentType).send(await registry.metrics());
  }
}
