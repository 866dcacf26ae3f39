import type { Command } from 'commander';
import { addAgents } from './commands/agents.js';
import { addServe } from './commands/serve.js';
import { addWhoami } from './commands/whoami.js';

/**
 * Every command, under its heading in the help. All these files are loaded on each start, so they reach anything
 * heavy, such as the server or the YAML parser, through `await import()`.
 */
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  'Look around': [addAgents],
  Access: [addWhoami],
  Server: [addServe],
};
