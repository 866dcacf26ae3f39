import { Module } from '@nestjs/common';
import { BlameHandler } from './blame.js';
import { ErasureHandler } from './erasure.js';
import { EventHandlers } from './events.js';
import { PostmortemHandlers } from './postmortem.js';
import { ProofHandlers } from './proofs.js';
import { RecallHandler } from './recall.js';
import { Retention } from './retention.js';
import { SearchHandler } from './search.js';
import { WitnessHandlers } from './witness-handlers.js';
import { Witnesses } from './witnesses.js';

@Module({
  providers: [
    BlameHandler,
    ErasureHandler,
    EventHandlers,
    PostmortemHandlers,
    ProofHandlers,
    Witnesses,
    WitnessHandlers,
    RecallHandler,
    Retention,
    SearchHandler,
  ],
})
export class AuditModule {}
