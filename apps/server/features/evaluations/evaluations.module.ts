import { Module } from '@nestjs/common';
import { Models } from '#libs/models/models';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { ComparisonHandler } from './comparison.js';
import { DerivationHandlers } from './derived-criteria.js';
import { FigureHandlers } from './figures.js';
import { Judges } from './judging.js';
import { SeriesHandler } from './series.js';
import { TrialHandler } from './trial.js';
import { VerdictHandlers } from './verdicts.js';

@Module({
  imports: [RevisionsModule],
  providers: [
    ComparisonHandler,
    DerivationHandlers,
    FigureHandlers,
    Judges,
    SeriesHandler,
    TrialHandler,
    VerdictHandlers,
    // One for the node, so that a provider's cap on concurrent calls holds across all that use it.
    { provide: Models, inject: [OPERATOR_FILE], useFactory: ({ models }: OperatorFile) => new Models(models) },
  ],
  exports: [Models],
})
export class EvaluationsModule {}
