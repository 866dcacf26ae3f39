import { Module } from '@nestjs/common';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { ActivationHandlers } from './activation.js';
import { GitHandlers } from './from-git.js';
import { GuardHandlers } from './guards.js';
import { ReleaseQueries } from './preview.js';
import { PromotionHandler } from './promotion.js';
import { ReleaseHandler } from './release.js';
import { RolloutHandlers } from './rollouts.js';
import { StagingHandlers } from './staging.js';

export { prepareNote, prepareNoteOfRevision } from './note.js';

@Module({
  imports: [RevisionsModule],
  providers: [
    ActivationHandlers,
    GitHandlers,
    GuardHandlers,
    RolloutHandlers,
    ReleaseQueries,
    PromotionHandler,
    StagingHandlers,
    ReleaseHandler,
  ],
})
export class ReleasesModule {}
