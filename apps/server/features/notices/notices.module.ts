import { Module } from '@nestjs/common';
import { AlertHandlers } from './alerts.js';
import { Channels } from './channels.js';
import { AlertSender } from './sender.js';

@Module({ providers: [AlertHandlers, Channels, AlertSender] })
export class NoticesModule {}
