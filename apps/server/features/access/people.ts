import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { people } from '#libs/domain/access/people';
import { bindMember, readmit } from '#libs/domain/access/sign-in';
import { recorded } from '#libs/domain/kernel/state';
import { presentPerson } from '#projections/access/people';
import { peopleQueries } from '#projections/access/queries';
import { command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { IdentityProvider } from './identity-provider.js';

@Handlers()
export class PeopleHandlers {
  constructor(@Inject(IdentityProvider) private readonly provider: IdentityProvider) {}

  /** Whoever is shown actors may know who they are. */
  readonly queries = serve('readRuns', peopleQueries);

  readonly bindMember = command(routes.bindMember, {
    permission: 'administer',
    decide: (context, { member, subject, fallbackRole }) => {
      this.provider.rolesOf(context.keys.workspace);
      return bindMember(context, { member, ...this.provider.identityOf(context.keys, subject), fallbackRole });
    },
    answer: ({ state }, { member }) => presentPerson(state, recorded(state, people, [member])),
  });

  readonly readmitPerson = command(routes.readmitPerson, {
    permission: 'administer',
    decide: (context, { member }) => readmit(context, member),
    answer: ({ state }, { member }) => presentPerson(state, recorded(state, people, [member])),
  });
}
