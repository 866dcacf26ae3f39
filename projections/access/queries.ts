import { may } from '#libs/domain/access/caller';
import { findMember } from '#libs/domain/access/state';
import { requireSelfOrAdmin } from '#libs/domain/tools/credentials';
import { policyOf } from '#libs/domain/workspace/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { described, presentPerson } from './people.js';
import { presentCredential, presentMember, presentToken } from './present.js';
import {
  accessView,
  credentialsOfMember,
  memberList,
  peopleList,
  tokensOfMember,
  workspaceList,
} from './projection.js';

export const memberQueries = queriesOn([accessView], {
  listMembers: ({ views }, paging) =>
    listPage(views, memberList, paging, {}, (member) => ({
      ...presentMember(member),
      ...described(views, member.name),
    })),

  listTokens: ({ views }, { member, ...paging }) =>
    listPage(views, tokensOfMember, paging, { where: { member: findMember(views, member).name } }, presentToken),
});

export const peopleQueries = queriesOn([accessView], {
  listPeople: ({ views }, paging) => listPage(views, peopleList, paging, {}, (person) => presentPerson(views, person)),
});

export const workspaceQueries = queriesOn([accessView], {
  listWorkspaces: ({ views }, paging) =>
    listPage(views, workspaceList, paging, {}, ({ name, createdBy, createdAt }) => ({ name, createdBy, createdAt })),
});

export const policyQueries = queriesOn([accessView], {
  getPolicy: ({ views }) => policyOf(views),
});

export const credentialQueries = queriesOn([accessView], {
  listCredentials({ views, caller }, { member, ...paging }) {
    if (!may(caller, 'audit')) requireSelfOrAdmin(caller, member, 'list their credentials');
    const where = { member: findMember(views, member).name };
    return listPage(views, credentialsOfMember, paging, { where }, presentCredential);
  },
});
