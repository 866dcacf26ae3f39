import { Controller, Inject, Req, RequestMapping, RequestMethod, Res, type Type } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { fullPath, type Route } from '#libs/api/route';
import type { Endpoint } from '../bus/endpoint.js';
import { AdmittedBy } from './admission.js';
import type { Request } from './request.js';
import { Responder } from './responder.js';

export function routerPath(route: Route): string {
  return fullPath(route).replace(/\{(\w+)\}/g, ':$1');
}

/** An endpoint already says all that its controller would. */
export function controllerFor(endpoint: Endpoint): Type {
  @Controller()
  class EndpointController {
    constructor(@Inject(Responder) private readonly responder: Responder) {}

    @RequestMapping({ method: RequestMethod[endpoint.route.method], path: routerPath(endpoint.route) })
    @AdmittedBy(endpoint.route.signed && 'signed-body')
    respond(@Req() request: Request, @Res() reply: FastifyReply): Promise<void> {
      return this.responder.respond(endpoint, request, reply);
    }
  }
  return EndpointController;
}
