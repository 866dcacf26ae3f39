import { Module } from '@nestjs/common';
import { RunHandlers } from './runs.js';
import { RunTimers } from './timers.js';

export { watchedFor } from './lease-watch.js';

@Module({ providers: [RunHandlers, RunTimers] })
export class RunsModule {}
