import type { Route } from './route.js';
import { routes } from './routes.js';

/** What a client needs of a route: where each field travels, and none of the schemas. */
export interface ClientRoute extends Pick<Route, 'method' | 'path' | 'atRoot' | 'signed' | 'media' | 'slow'> {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  raw?: Record<string, unknown>;
}

/** In dist, `inline-client-routes` replaces this module with plain data. */
export const clientRoutes: Record<string, ClientRoute> = routes;
