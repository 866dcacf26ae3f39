import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { changePolicy, createWorkspace } from '#libs/domain/workspace/decisions';
import { policyOf } from '#libs/domain/workspace/state';
import { listPage } from '#libs/projection-runner/page';
import { accessView, workspaceList } from '#projections/access/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';

@Handlers()
export class WorkspaceHandlers {
  constructor(@Inject(Workspaces) private readonly workspaces: Workspaces) {}

  readonly createWorkspace = command(routes.createWorkspace, {
    permission: 'administer',
    decide: (context, { name }) => createWorkspace(context, name),
    answer: ({ keys, command: id }, { name }) => ({ name, token: keys.token(id) }),
    settle: (_context, { name }) => this.workspaces.begin(name),
  });

  readonly listWorkspaces = query(routes.listWorkspaces, {
    permission: 'administer',
    views: [accessView],
    answer: ({ views }, paging) =>
      listPage(views, workspaceList, paging, {}, ({ name, createdBy, createdAt }) => ({ name, createdBy, createdAt })),
  });

  readonly getPolicy = query(routes.getPolicy, {
    permission: 'member',
    views: [accessView],
    answer: ({ views }) => policyOf(views),
  });

  readonly changePolicy = command(routes.changePolicy, {
    permission: 'administer',
    decide: changePolicy,
    answer: ({ state }) => policyOf(state),
  });
}
