import { authenticate, type Caller, requirePermission, sees, unknownToken } from '#libs/domain/access/caller';
import type { Permission } from '#libs/domain/access/roles';
import { noSuchAgent } from '#libs/domain/agents/state';
import { findProposal, noSuchProposal } from '#libs/domain/proposals/state';
import { findRun, noSuchRun } from '#libs/domain/runs/state';
import type { RecordReader } from '#libs/domain/state';
import type { Keys } from '#libs/keys/keys';
import { Undecided } from '#libs/writer/refusals';
import type { Deployment } from '../deployment/deployment.js';
import type { Workspace } from '../workspace/workspace.js';

/** One request's standing in a workspace. */
export interface Session {
  workspace: Workspace;
  caller: Caller;
  /** The head when the request arrived, and then the last position that its answer reflects. */
  position: number;
  /** The caller is who this node last knew, and the store has not been asked whether that is still so. */
  presumed?: boolean;
  /** Who the caller is in a later state: a token may be revoked while its command waits. */
  callerIn(state: RecordReader): Caller;
}

export async function openSession(deployment: Deployment, workspaceName: string, token: string): Promise<Session> {
  const admit = (state: RecordReader, keys: Keys): Caller => callerOf(deployment, token, state, keys);
  const entry = await deployment.enter(workspaceName, admit);
  // The same answer as for a wrong token, so that the names of workspaces cannot be probed.
  if (!entry) throw unknownToken();
  const { workspace, position, admitted: caller } = entry;
  return { workspace, caller, position, callerIn: (state) => admit(state, workspace.keys) };
}

/**
 * A command's turn in the writer begins at the head and checks the caller again, so the look-up of the head before it
 * can be spared. Undefined unless the workspace is open and knows the token.
 */
export function presumeSession(deployment: Deployment, workspaceName: string, token: string): Session | undefined {
  const workspace = deployment.findOpen(workspaceName);
  if (!workspace) return undefined;
  const callerIn = (state: RecordReader): Caller => callerOf(deployment, token, state, workspace.keys);
  try {
    const caller = callerIn(workspace.writer.state);
    workspace.usage.noteRequest();
    return { workspace, caller, position: workspace.tail.length - 1, presumed: true, callerIn };
  } catch {
    return undefined;
  }
}

/** Thrown before anything is decided, where the answer might depend on a presumption. The request starts again. */
export const PRESUMED_TOO_MUCH = new Undecided('The caller must be checked against the head of the log');

function callerOf({ parts }: Deployment, token: string, state: RecordReader, keys: Keys): Caller {
  return authenticate(state, keys.tokenHash(token), parts.clock.now());
}

/** For a part of Revline itself. No member's name can begin with "@". */
export function systemSession(workspace: Workspace, actor: `@${string}`): Session {
  const caller: Caller = { name: actor, role: 'admin' };
  return { workspace, caller, position: workspace.tail.length - 1, callerIn: () => caller };
}

export type Permissions = Permission | [Permission, ...Permission[]];

export function requireAny(caller: Caller, permissions: Permissions): void {
  if (typeof permissions === 'string') requirePermission(caller, permissions);
  else requirePermission(caller, ...permissions);
}

/** To a scoped token, an agent out of its reach and that agent's runs and proposals do not exist. */
export function requireInScope(
  state: RecordReader,
  caller: Caller,
  pathParams: object | undefined,
  input: unknown,
): void {
  if (!caller.agents || !pathParams) return;
  const { agent, run, proposal } = input as Record<'agent' | 'run' | 'proposal', string>;
  if ('agent' in pathParams && !sees(caller, agent)) throw noSuchAgent(agent);
  if ('run' in pathParams && !sees(caller, findRun(state, run).agent)) throw noSuchRun(run);
  if ('proposal' in pathParams && !sees(caller, findProposal(state, proposal).agent)) throw noSuchProposal(proposal);
}
