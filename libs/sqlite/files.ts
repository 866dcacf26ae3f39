import { hash } from 'node:crypto';

/** A name that every file system takes. Workspace names are unique whatever their case, so lower case is safe. */
export function fileNameFor(workspace: string): string {
  return /^[\w-]+$/.test(workspace) ? workspace.toLowerCase() : `_${hash('sha256', workspace).slice(0, 32)}`;
}
