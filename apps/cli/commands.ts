import type { Command } from 'commander';
import { addAbandon } from './commands/abandon.js';
import { addActivate } from './commands/activate.js';
import { addAgents } from './commands/agents.js';
import { addApprove } from './commands/approve.js';
import { addAttach } from './commands/attach.js';
import { addDemo } from './commands/demo.js';
import { addDiff } from './commands/diff.js';
import { addDiscard } from './commands/discard.js';
import { addEdit } from './commands/edit.js';
import { addFork } from './commands/fork.js';
import { addImport } from './commands/import.js';
import { addLog } from './commands/log.js';
import { addMembers } from './commands/members.js';
import { addPolicy } from './commands/policy.js';
import { addPromote } from './commands/promote.js';
import { addPull } from './commands/pull.js';
import { addPush } from './commands/push.js';
import { addRevisions } from './commands/revisions.js';
import { addRollback } from './commands/rollback.js';
import { addRun, addTest } from './commands/run.js';
import { addRuns } from './commands/runs.js';
import { addSave } from './commands/save.js';
import { addServe } from './commands/serve.js';
import { addSettings } from './commands/settings.js';
import { addShow } from './commands/show.js';
import { addSwitches } from './commands/switches.js';
import { addWhoami } from './commands/whoami.js';
import { addWorkspaces } from './commands/workspaces.js';

/**
 * Every command, under its heading in the help. All these files are loaded on each start, so they reach anything
 * heavy, such as the server or the YAML parser, through `await import()`.
 */
export const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  'Agent files': [addPush, addPull, addImport],
  'Look around': [addAgents, addShow, addRevisions, addDiff, addLog],
  Drafts: [addFork, addEdit, addSave, addAttach, addDiscard, addAbandon, addTest, addApprove],
  Production: [addActivate, addRollback, addPromote, addSwitches, addSettings, addRun, addRuns],
  Access: [addWhoami, addMembers, addPolicy, addWorkspaces],
  Server: [addServe, addDemo],
};
