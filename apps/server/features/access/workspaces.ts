import { routes } from '#libs/api/routes';
import { changePolicy, createWorkspace } from '#libs/domain/workspace/decisions';
import { policyOf } from '#libs/domain/workspace/state';
import { listPage } from '#libs/projection-runner/page';
import { accessView, workspaceList } from '#projections/access/projection';
import { command, type Endpoint, query } from '../../platform/bus/endpoint.js';

export const workspaceEndpoints: Endpoint[] = [
  command(routes.createWorkspace, {
    permission: 'administer',
    decide: (context, { name }) => createWorkspace(context, name),
    answer: ({ keys, command: id }, { name }) => ({ name, token: keys.token(id) }),
    settle: ({ deployment }, { name }) => deployment.found(name),
  }),
  query(routes.listWorkspaces, {
    permission: 'administer',
    views: [accessView],
    answer: ({ views }, paging) =>
      listPage(views, workspaceList, paging, {}, ({ name, createdBy, createdAt }) => ({ name, createdBy, createdAt })),
  }),
  query(routes.getPolicy, { permission: 'member', views: [accessView], answer: ({ views }) => policyOf(views) }),
  command(routes.changePolicy, {
    permission: 'administer',
    decide: changePolicy,
    answer: ({ state }) => policyOf(state),
  }),
];
