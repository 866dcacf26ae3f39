import { activation } from './chapters/activation.js';
import { audit } from './chapters/audit.js';
import { backlog } from './chapters/backlog.js';
import { draft } from './chapters/draft.js';
import { firstPush } from './chapters/first-push.js';
import { guard } from './chapters/guard.js';
import { proposal } from './chapters/proposal.js';
import { record } from './chapters/record.js';
import { rollback } from './chapters/rollback.js';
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
  guard,
  backlog,
  proposal,
];
