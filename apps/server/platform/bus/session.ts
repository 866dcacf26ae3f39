import { authenticate, type Caller, requirePermission, sees, unknownToken } from '#libs/domain/access/caller';
import type { Permission } from '#libs/domain/access/roles';
import { noSuchAgent } from '#libs/domain/agents/state';
import type { RecordReader } from '#libs/domain/kernel/state';
import { findProposal, noSuchProposal } from '#libs/domain/proposals/state';
import { findRun, noSuchRun } from '#libs/domain/runs/state';
import type { Keys } from '#libs/keys/keys';
import { Undecided } from '#libs/writer/refusals';
import type { Workspace } from '../workspaces/workspace.js';
import type { Workspaces } from '../workspaces/workspaces.js';

/** One request's standing in a workspace. */
export interface Session {
  workspace: Workspace;
  caller: Caller;
  /** First the head when the request arrived, or the last one known if optimistic. Later, the last that its answer reflects. */
  position: number;
  /** The caller is who this node last knew, and no turn has borne that out. Nothing has been done in their name. */
  isOptimistic?: boolean;
  /** Who the caller is in a later state: a token may be revoked while its command waits. */
  callerIn(state: RecordReader): Caller;
}

export async function openSession(workspaces: Workspaces, workspaceName: string, token: string): Promise<Session> {
  const admit = (state: RecordReader, keys: Keys): Caller => callerOf(workspaces, token, state, keys);
  const entry = await workspaces.enter(workspaceName, admit);
  // The same answer as for a wrong token, so that the names of workspaces cannot be probed.
  if (!entry) throw unknownToken();
  const { workspace, position, admitted: caller } = entry;
  return { workspace, caller, position, callerIn: (state) => admit(state, workspace.keys) };
}

/**
 * The writer answers a command only from a head that it found after the command arrived, and checks the caller there.
 * So the look-up before can be spared. Undefined unless the workspace is open and knows the token.
 */
export function optimisticSession(workspaces: Workspaces, workspaceName: string, token: string): Session | undefined {
  const workspace = workspaces.open.find(workspaceName);
  if (!workspace) return undefined;
  let caller: Caller;
  try {
    caller = callerOf(workspaces, token, workspace.writer.state, workspace.keys);
  } catch {
    return undefined;
  }
  workspace.usage.noteRequest();
  const session: Session = { workspace, caller, position: workspace.tail.length - 1, isOptimistic: true, callerIn };
  function callerIn(state: RecordReader): Caller {
    session.isOptimistic = true;
    const now = callerOf(workspaces, token, state, session.workspace.keys);
    if (now.role !== caller.role || now.agents?.join() !== caller.agents?.join())
      throw new Undecided("The caller's access has changed");
    session.isOptimistic = false;
    return now;
  }
  return session;
}

function callerOf({ clock }: Workspaces, token: string, state: RecordReader, keys: Keys): Caller {
  return authenticate(state, keys.tokenHash(token), clock.now());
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
