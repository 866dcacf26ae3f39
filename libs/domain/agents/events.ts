import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Settings } from './settings.js';

const agent = z.string();

export const agentEvents = {
  AgentCreated: defineEvent({
    about: 'An agent was made, in dry run. The same command saves and activates its first revision.',
    subject: 'agent',
    data: { agent },
  }),
  AgentPaused: defineEvent({ about: 'An agent was paused.', subject: 'agent', data: { agent } }),
  AgentStopped: defineEvent({
    about: 'The emergency brake. The same command pauses the agent, and interrupts this many runs in flight.',
    subject: 'agent',
    data: { agent, interrupted: z.int() },
  }),
  AgentResumed: defineEvent({ about: 'A paused agent was resumed.', subject: 'agent', data: { agent } }),
  AgentPromoted: defineEvent({
    about: 'An agent went live, on this revision.',
    subject: 'agent',
    data: { agent, revision: z.int() },
  }),
  AgentReturnedToDryRun: defineEvent({
    about: 'A live agent went back to dry run.',
    subject: 'agent',
    data: { agent },
  }),
  SettingsChanged: defineEvent({
    about: "These of an agent's settings changed.",
    subject: 'agent',
    data: {
      agent,
      settings: Settings.omit({ judgePercent: true, retainRunContentDays: true, legalHold: true }).partial(),
    },
  }).nextVersion({ data: { settings: Settings.partial() }, lift: (data) => data }),
};
