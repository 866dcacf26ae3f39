import { Module } from '@nestjs/common';
import { RunHandlers } from './runs.js';
import { RunTimers } from './timers.js';

@Module({ providers: [RunHandlers, RunTimers] })
export class RunsModule {}
