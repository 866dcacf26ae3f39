import { Module } from '@nestjs/common';
import { Models } from '#libs/models/models';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { DerivationHandlers } from './derived-criteria.js';
import { Judges } from './judging.js';
import { VerdictHandlers } from './verdicts.js';

@Module({
  imports: [RevisionsModule],
  providers: [
    DerivationHandlers,
    Judges,
    VerdictHandlers,
    // One for the node, so that a provider's cap on concurrent calls holds across all that use it.
    { provide: Models, inject: [OPERATOR_FILE], useFactory: ({ models }: OperatorFile) => new Models(models) },
  ],
  exports: [Models],
})
export class EvaluationsModule {}
