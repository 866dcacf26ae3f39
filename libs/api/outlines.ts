import type { Route } from './route.js';
import { routes } from './routes.js';

/** What a client needs of a route: where each field travels, and none of the schemas. */
export interface Outline extends Pick<Route, 'method' | 'path' | 'atRoot' | 'signed' | 'media' | 'slow'> {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  raw?: Record<string, unknown>;
}

/** In dist, `freeze-outlines` replaces this module with plain data. */
export const outlines: Record<string, Outline> = routes;
