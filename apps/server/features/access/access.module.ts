import { Module } from '@nestjs/common';
import { IdentityProvider } from './identity-provider.js';
import { MemberHandlers } from './members.js';
import { PeopleHandlers } from './people.js';
import { Sessions } from './sessions.js';
import { SignInController } from './sign-in.controller.js';
import { Tickets } from './tickets.js';
import { WorkspaceHandlers } from './workspaces.js';

@Module({
  controllers: [SignInController],
  providers: [MemberHandlers, PeopleHandlers, WorkspaceHandlers, IdentityProvider, Sessions, Tickets],
})
export class AccessModule {}
