import { identities, people, peopleFold } from '#libs/domain/access/people';
import { accessFold, members, tokens } from '#libs/domain/access/state';
import { credentialFold, credentials } from '#libs/domain/tools/credentials';
import { policy, workspaceFold, workspaces } from '#libs/domain/workspace/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const memberList = listing(members);
export const peopleList = listing(people);
export const tokensOfMember = listing(tokens, { fixed: { member: ({ member }) => member }, indexes: [['member']] });
export const credentialsOfMember = listing(credentials, {
  fixed: { member: ({ member }) => member },
  indexes: [['member']],
});
export const workspaceList = listing(workspaces);

/** Members, people, tokens, credentials, policy and, in `default`, the workspaces. */
export const accessView = foldedProjection({
  name: 'access',
  version: 3,
  folds: [peopleFold, accessFold, credentialFold, workspaceFold],
  tables: [identities, policy],
  listings: [memberList, peopleList, tokensOfMember, credentialsOfMember, workspaceList],
});
