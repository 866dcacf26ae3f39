import { Module } from '@nestjs/common';
import { ReportHandlers } from './reports.js';
import { RunHandlers } from './runs.js';
import { RunTimers } from './timers.js';

export { watchedFor } from './lease-watch.js';
export { presentClaim } from './runs.js';
export { withInstructions } from './variables.js';
export { waitForWork } from './waiting-room.js';

@Module({ providers: [RunHandlers, ReportHandlers, RunTimers] })
export class RunsModule {}
