import { Inject, Module } from '@nestjs/common';
import { Checker } from '#libs/checks/checker';
import { ToolsModule } from '../tools/tools.module.js';
import { Candidates } from './candidate.js';
import { FileHandlers } from './files.js';
import { RebaseHandler } from './rebase.js';
import { RevisionHandlers } from './revisions.js';

export { Candidates };

@Module({
  imports: [ToolsModule],
  providers: [Candidates, RevisionHandlers, RebaseHandler, FileHandlers, Checker],
  exports: [Candidates, Checker],
})
export class RevisionsModule {
  constructor(@Inject(Checker) private readonly checker: Checker) {}

  async onApplicationShutdown(): Promise<void> {
    await this.checker.close();
  }
}
