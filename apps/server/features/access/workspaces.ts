import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { changePolicy, createWorkspace } from '#libs/domain/workspace/decisions';
import { policyOf } from '#libs/domain/workspace/state';
import { policyQueries, workspaceQueries } from '#projections/access/queries';
import { command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';

@Handlers()
export class WorkspaceHandlers {
  constructor(@Inject(Workspaces) private readonly workspaces: Workspaces) {}

  readonly workspaceQueries = serve('administer', workspaceQueries);
  readonly policyQueries = serve('member', policyQueries);

  readonly createWorkspace = command(routes.createWorkspace, {
    permission: 'administer',
    decide: (context, { name }) => createWorkspace(context, name),
    answer: ({ keys, command: id }, { name }) => ({ name, token: keys.token(id) }),
    settle: (_context, { name }) => this.workspaces.begin(name),
  });

  readonly changePolicy = command(routes.changePolicy, {
    permission: 'administer',
    decide: changePolicy,
    answer: ({ state }) => policyOf(state),
  });
}
