import { Module } from '@nestjs/common';
import { QueueHandlers } from './queues.js';
import { ScheduleHandlers } from './schedules.js';
import { TriggerHandlers } from './triggers.js';
import { WebhookHandler } from './webhook.js';

export { revealSecret } from './secrets.js';

@Module({ providers: [QueueHandlers, ScheduleHandlers, TriggerHandlers, WebhookHandler] })
export class SchedulingModule {}
