import { Module } from '@nestjs/common';
import { RunCommands } from './commands.js';
import { RunQueries } from './queries.js';
import { RunTimers } from './timers.js';

@Module({ providers: [RunCommands, RunQueries, RunTimers] })
export class RunsModule {}
