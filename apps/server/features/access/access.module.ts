import { Module } from '@nestjs/common';
import { MemberHandlers } from './members.js';
import { WorkspaceHandlers } from './workspaces.js';

@Module({ providers: [MemberHandlers, WorkspaceHandlers] })
export class AccessModule {}
