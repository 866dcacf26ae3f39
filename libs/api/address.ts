// Apart from the routes, so that a client loads none of their schemas.
import type { Route } from './route.js';

export const SIGNATURE_HEADERS = ['webhook-id', 'webhook-timestamp', 'webhook-signature'] as const;

export function fullPath({ atRoot, path }: Pick<Route, 'atRoot' | 'path'>): string {
  return atRoot ? `/v1${path}` : `/v1/workspaces/{workspace}${path}`;
}
