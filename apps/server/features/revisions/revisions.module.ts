import { Inject, Module } from '@nestjs/common';
import { Checker } from '#libs/checks/checker';
import { ToolsModule } from '../tools/tools.module.js';
import { Candidates } from './candidate.js';
import { RevisionCommands } from './commands.js';
import { FileHandlers } from './files.js';
import { RevisionQueries } from './queries.js';
import { ReviewHandler } from './review.js';

@Module({
  imports: [ToolsModule],
  providers: [Candidates, RevisionCommands, FileHandlers, RevisionQueries, ReviewHandler, Checker],
  exports: [Candidates, Checker],
})
export class RevisionsModule {
  constructor(@Inject(Checker) private readonly checker: Checker) {}

  async onApplicationShutdown(): Promise<void> {
    await this.checker.close();
  }
}
