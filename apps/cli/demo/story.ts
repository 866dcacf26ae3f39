import { audit } from './chapters/audit.js';
import { backlog } from './chapters/backlog.js';
import { activation, draft, firstPush, record, rollback } from './chapters/first-change.js';
import { guard } from './chapters/guard.js';
import { proposal } from './chapters/proposal.js';
import { rollout } from './chapters/rollout.js';
import { tools } from './chapters/tools.js';
import type { Chapter } from './stage/stage.js';

/** In order. Each chapter finds the server as the one before left it. */
export const STORY: Chapter[] = [
  firstPush,
  draft,
  activation,
  rollback,
  record,
  tools,
  audit,
  rollout,
  guard,
  backlog,
  proposal,
];
