import { Module } from '@nestjs/common';
import { AlertHandlers } from './alerts.js';
import { AttentionQueries } from './attention.js';
import { Channels } from './channels.js';
import { AlertSender } from './sender.js';
import { SubscriptionHandlers } from './subscriptions.js';

export { Channels } from './channels.js';

@Module({
  providers: [SubscriptionHandlers, AlertHandlers, Channels, AlertSender, AttentionQueries],
  exports: [Channels],
})
export class NoticesModule {}
