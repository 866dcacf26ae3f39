import type { Decision } from '#libs/domain/kernel/decision';
import type { CommandContext } from '../bus/endpoint.js';
import type { Workspace } from '../workspaces/workspace.js';

/** Where a reactor works. */
export interface ReactorContext {
  workspace: Workspace;
  /** Runs a decision as a part of Revline, and gives its outcome once that is durable. A refusal is thrown. */
  run: <Outcome>(actor: `@${string}`, decide: (context: CommandContext) => Decision<Outcome>) => Promise<Outcome>;
}

/**
 * Background work for one workspace. It resolves once `workspace.closing` has aborted and it has wound down.
 * A closed workspace is opened again only by a request or for a timer in its due index, so all that is owed needs one.
 */
export class Reactor {
  constructor(readonly work: (reactor: ReactorContext) => Promise<void>) {}
}
