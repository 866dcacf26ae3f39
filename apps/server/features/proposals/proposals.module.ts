import { Module } from '@nestjs/common';
import { EvaluationsModule } from '../evaluations/evaluations.module.js';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { TrialsModule } from '../trials/trials.module.js';
import { ProposalCommands } from './commands.js';
import { KnownSecrets } from './known-secrets.js';
import { ProposalQueries } from './queries.js';
import { Reviser } from './reviser.js';
import { Rounds } from './round.js';

@Module({
  imports: [RevisionsModule, EvaluationsModule, TrialsModule],
  providers: [KnownSecrets, ProposalCommands, ProposalQueries, Reviser, Rounds],
})
export class ProposalsModule {}
