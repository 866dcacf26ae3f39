import { Module } from '@nestjs/common';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { AgentHandlers } from './agents.js';

@Module({ imports: [RevisionsModule], providers: [AgentHandlers] })
export class AgentsModule {}
