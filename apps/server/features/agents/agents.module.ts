import { Module } from '@nestjs/common';
import { NoticesModule } from '../notices/notices.module.js';
import { RevisionsModule } from '../revisions/revisions.module.js';
import { AgentListHandler } from './agent-list.js';
import { AgentHandlers } from './agents.js';
import { SettingsHandlers } from './settings.js';

@Module({ imports: [NoticesModule, RevisionsModule], providers: [AgentListHandler, AgentHandlers, SettingsHandlers] })
export class AgentsModule {}
