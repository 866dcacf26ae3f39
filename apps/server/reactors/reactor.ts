import type { Decision } from '#libs/domain/decision';
import type { CommandContext } from '../bus/endpoint.js';
import type { Deployment } from '../deployment/deployment.js';
import type { Workspace } from '../workspace/workspace.js';

/** Where a reactor works. */
export interface Site {
  deployment: Deployment;
  workspace: Workspace;
  /** Runs a decision as a part of Revline, and gives its outcome once that is durable. A refusal is thrown. */
  run: <Outcome>(actor: `@${string}`, decide: (context: CommandContext) => Decision<Outcome>) => Promise<Outcome>;
}

/** Background work for one workspace. It resolves once `deployment.stopping` has aborted and it has wound down. */
export type Reactor = (site: Site) => Promise<void>;
