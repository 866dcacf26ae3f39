import { assistantAccessFold } from './access/assistants.js';
import { attachmentFold } from './access/attachments.js';
import { peopleFold } from './access/people.js';
import { accessFold } from './access/state.js';
import { agentFold } from './agents/state.js';
import { retentionFold } from './audit/by-age.js';
import { personErasureFold } from './audit/erasure-state.js';
import { originFold } from './audit/origin.js';
import { approvalFold } from './calls/approvals.js';
import { fixtureFold } from './calls/fixtures.js';
import { callsInFlightFold } from './calls/in-flight.js';
import { repeatFold } from './calls/repeats.js';
import { callFold, caseWritesFold, toolUseFold } from './calls/state.js';
import { derivationFold } from './evaluations/derivation.js';
import { evaluationFold } from './evaluations/fold.js';
import { fileFold } from './files/state.js';
import { erasureFold } from './kernel/erased.js';
import { combine } from './kernel/fold.js';
import { offsetFold } from './kernel/log-clock.js';
import { nameFold } from './kernel/names.js';
import type { State } from './kernel/state.js';
import { laneFold } from './notices/lanes.js';
import { alertFold } from './notices/state.js';
import { lastAttemptFold, subscriptionFold } from './notices/subscriptions.js';
import { proposalFold, proposedRevisionFold, roundOutboxFold } from './proposals/fold.js';
import { queueFold } from './queues/state.js';
import { pendingFold } from './queues/waiting.js';
import { correctForConversations } from './releases/guard-conversations.js';
import { excuseFold } from './releases/guard-excuses.js';
import { guardFold, watchRun } from './releases/guard-fold.js';
import { guardTimerFold } from './releases/guard-timers.js';
import { countRun, rolloutFold } from './releases/rollout-fold.js';
import { rolloutTimerFold } from './releases/rollout-timers.js';
import { splitFold } from './releases/split.js';
import { deployedRevisionFold, stagingFold } from './releases/staging-state.js';
import { authorFold } from './revisions/authors.js';
import { revisionFold } from './revisions/fold.js';
import { waitsFold } from './runs/approval-waits.js';
import { inFlightFold } from './runs/in-flight.js';
import { productionHistoryFold } from './runs/production-history.js';
import { runFold } from './runs/state.js';
import { waitingFold } from './runs/waiting.js';
import { scheduleFold, tickTimerFold } from './scheduling/schedule-state.js';
import { graceFold, triggerFold } from './scheduling/trigger-state.js';
import { noticeFold } from './subscriptions/raising.js';
import { acknowledgmentFold } from './tools/acknowledgment.js';
import { catalogFold, everOfferedFold } from './tools/catalog.js';
import { credentialFold, runAsFold } from './tools/credentials.js';
import { traceFold } from './traces/state.js';
import { trialFold } from './trials/fold.js';
import { standingFold } from './trials/gate.js';
import { workspaceFold } from './workspace/state.js';

/** Raise this when a fold or a record changes: a write state of another version is rebuilt from the log. */
export const WRITE_MODEL_VERSION = 7;

/** In order: a fold may read what those before it made of the same event. */
export const writeModel = combine<State>([
  offsetFold,
  workspaceFold,
  originFold,
  nameFold,
  peopleFold,
  accessFold,
  erasureFold,
  agentFold,
  assistantAccessFold,
  fileFold,
  attachmentFold,
  revisionFold,
  splitFold,
  authorFold,
  stagingFold,
  deployedRevisionFold,
  catalogFold,
  everOfferedFold,
  acknowledgmentFold,
  credentialFold,
  runAsFold,
  productionHistoryFold,
  runFold,
  traceFold,
  waitsFold,
  toolUseFold,
  waitingFold,
  inFlightFold,
  approvalFold,
  callFold,
  callsInFlightFold,
  repeatFold,
  fixtureFold,
  excuseFold,
  evaluationFold(correctForConversations, watchRun, countRun),
  derivationFold,
  trialFold,
  standingFold,
  guardFold,
  guardTimerFold,
  rolloutFold,
  rolloutTimerFold,
  scheduleFold,
  tickTimerFold,
  triggerFold,
  graceFold,
  queueFold,
  pendingFold,
  caseWritesFold,
  laneFold,
  alertFold,
  subscriptionFold,
  lastAttemptFold,
  noticeFold,
  proposalFold,
  proposedRevisionFold,
  roundOutboxFold,
  personErasureFold,
  retentionFold,
]);
