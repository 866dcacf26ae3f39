import { Module } from '@nestjs/common';
import { AssistantController } from './assistant.controller.js';
import { AssistantTools } from './tools.js';

@Module({ controllers: [AssistantController], providers: [AssistantTools] })
export class AssistantModule {}
