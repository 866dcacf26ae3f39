import { z } from 'zod';

export const Role = z.enum(['auditor', 'editor', 'operator', 'worker', 'evaluator', 'admin']);
export type Role = z.infer<typeof Role>;

interface Grant {
  /** Completes "may not …" in a refusal. */
  action: string;
  /** Admins have every permission. */
  roles: readonly Role[];
  /** It reaches past single agents, so a scoped token never has it. */
  wholeWorkspace?: true;
  /** It shows no content, so a token that is limited to that has it too. */
  withoutContent?: true;
}

export const PERMISSIONS = {
  member: { action: 'use this workspace', roles: Role.options },
  identify: { action: 'ask whose token this is', roles: Role.options, withoutContent: true },
  readAgents: { action: 'read agents', roles: ['auditor', 'editor', 'operator'] },
  readFiles: { action: 'read attached files', roles: ['auditor', 'editor', 'operator', 'worker'] },
  readRuns: { action: 'read runs', roles: ['auditor', 'editor', 'operator', 'evaluator'] },
  readLog: { action: 'read the log', roles: ['auditor', 'operator'] },
  readEntries: { action: 'read the log', roles: ['auditor', 'operator'], withoutContent: true },
  readAllEdits: { action: "read other members' edits", roles: ['auditor'] },
  audit: { action: 'audit the whole workspace', roles: ['auditor'], wholeWorkspace: true },
  edit: { action: 'create, edit or test agents', roles: ['editor', 'operator'] },
  operate: { action: 'change production', roles: ['operator'] },
  evaluate: { action: 'post verdicts', roles: ['operator', 'evaluator'] },
  createQueues: { action: 'create queues', roles: ['operator'], wholeWorkspace: true },
  claim: { action: 'claim runs', roles: ['worker'] },
  administer: { action: 'administer the workspace', roles: [], wholeWorkspace: true },
} as const satisfies Record<string, Grant>;

export type Permission = keyof typeof PERMISSIONS;

export function grantOf(permission: Permission): Grant {
  return PERMISSIONS[permission];
}
