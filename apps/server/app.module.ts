import { Module } from '@nestjs/common';
import { AccessModule } from './features/access/access.module.js';
import { AgentsModule } from './features/agents/agents.module.js';
import { AssistantModule } from './features/assistant/assistant.module.js';
import { AuditModule } from './features/audit/audit.module.js';
import { EvaluationsModule } from './features/evaluations/evaluations.module.js';
import { NoticesModule } from './features/notices/notices.module.js';
import { ProposalsModule } from './features/proposals/proposals.module.js';
import { ReleasesModule } from './features/releases/releases.module.js';
import { RevisionsModule } from './features/revisions/revisions.module.js';
import { RunsModule } from './features/runs/runs.module.js';
import { SchedulingModule } from './features/scheduling/scheduling.module.js';
import { ToolsModule } from './features/tools/tools.module.js';
import { TracesModule } from './features/traces/traces.module.js';
import { TrialsModule } from './features/trials/trials.module.js';

@Module({
  imports: [
    AccessModule,
    ToolsModule,
    RevisionsModule,
    AgentsModule,
    RunsModule,
    TracesModule,
    SchedulingModule,
    EvaluationsModule,
    TrialsModule,
    ReleasesModule,
    ProposalsModule,
    NoticesModule,
    AuditModule,
    AssistantModule,
  ],
})
export class AppModule {}
