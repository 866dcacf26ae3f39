import { may } from '#libs/domain/access/caller';
import { findMember } from '#libs/domain/access/state';
import { requireSelfOrAdmin } from '#libs/domain/tools/credentials';
import { policyOf } from '#libs/domain/workspace/state';
import { listPage } from '#libs/projection-runner/page';
import type { Queries } from '#libs/projection-runner/query';
import { presentCredential, presentMember, presentToken } from './present.js';
import { accessView, credentialsOfMember, memberList, tokensOfMember, workspaceList } from './projection.js';

export const memberQueries: Queries = {
  listMembers: {
    views: [accessView],
    answer: ({ views }, paging) => listPage(views, memberList, paging, {}, presentMember),
  },

  listTokens: {
    views: [accessView],
    answer: ({ views }, { member, ...paging }) =>
      listPage(views, tokensOfMember, paging, { where: { member: findMember(views, member).name } }, presentToken),
  },
};

export const workspaceQueries: Queries = {
  listWorkspaces: {
    views: [accessView],
    answer: ({ views }, paging) =>
      listPage(views, workspaceList, paging, {}, ({ name, createdBy, createdAt }) => ({ name, createdBy, createdAt })),
  },
};

export const policyQueries: Queries = {
  getPolicy: {
    views: [accessView],
    answer: ({ views }) => policyOf(views),
  },
};

export const credentialQueries: Queries = {
  listCredentials: {
    views: [accessView],
    answer({ views, caller }, { member, ...paging }) {
      if (!may(caller, 'audit')) requireSelfOrAdmin(caller, member, 'list their credentials');
      const where = { member: findMember(views, member).name };
      return listPage(views, credentialsOfMember, paging, { where }, presentCredential);
    },
  },
};
