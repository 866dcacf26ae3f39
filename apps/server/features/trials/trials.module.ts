import { Module } from '@nestjs/common';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { Examples } from './examples.js';
import { TrialReports } from './report.js';
import { TrialHandlers } from './trials.js';

export { Examples };

@Module({ imports: [RevisionsModule], providers: [Examples, TrialHandlers, TrialReports], exports: [Examples] })
export class TrialsModule {}
