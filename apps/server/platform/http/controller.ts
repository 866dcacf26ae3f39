import { Controller, Inject, Req, RequestMapping, RequestMethod, Res, type Type } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { fullPath } from '#libs/api/address';
import type { Route } from '#libs/api/route';
import { AdmittedBy } from './admission.js';
import type { Request } from './request.js';
import { Responder } from './responder.js';

export function routerPath(route: Route): string {
  return fullPath(route).replace(/\{(\w+)\}/g, ':$1');
}

/** A route already says all that its controller would. */
export function controllerFor(route: Route): Type {
  @Controller()
  class EndpointController {
    constructor(@Inject(Responder) private readonly responder: Responder) {}

    @RequestMapping({ method: RequestMethod[route.method], path: routerPath(route) })
    @AdmittedBy(route.signed && 'signed-body')
    respond(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
      return this.responder.respond(route, request, reply);
    }
  }
  return EndpointController;
}
