import { Module } from '@nestjs/common';
import { AlertHandlers } from './alerts.js';
import { Channels } from './channels.js';
import { AlertSender } from './sender.js';

export { Channels };

@Module({ providers: [AlertHandlers, Channels, AlertSender], exports: [Channels] })
export class NoticesModule {}
