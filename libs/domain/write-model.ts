import { assistantAccessFold } from './access/assistants.js';
import { attachmentFold } from './access/attachments.js';
import { accessFold } from './access/state.js';
import { agentFold } from './agents/state.js';
import { alertFold, alertTimerFold } from './alerts/state.js';
import { auditFold } from './audit/state.js';
import { approvalFold } from './approvals/state.js';
import { waitsFold } from './approvals/waiting.js';
import { fixtureFold } from './calls/fixtures.js';
import { callsInFlightFold } from './calls/in-flight.js';
import { repeatFold } from './calls/repeats.js';
import { callFold, toolUseFold } from './calls/state.js';
import { credentialFold, runAsFold } from './credentials/state.js';
import { derivationFold } from './evaluations/derivation.js';
import { evaluationFold } from './evaluations/fold.js';
import { evaluationTimerFold } from './evaluations/timers.js';
import { fileFold } from './files/state.js';
import { combine } from './fold.js';
import { guardFold, watchRun } from './guards/fold.js';
import { guardTimerFold } from './guards/timers.js';
import { nameFold } from './names.js';
import { proposalFold, proposedRevisionFold, revisingTimerFold } from './proposals/fold.js';
import { queueFold } from './queues/state.js';
import { pendingFold } from './queues/waiting.js';
import { revisionFold } from './revisions/fold.js';
import { inFlightFold } from './runs/in-flight.js';
import { runFold } from './runs/state.js';
import { waitingFold } from './runs/waiting.js';
import { scheduleFold, tickTimerFold } from './schedules/state.js';
import { deployedRevisionFold, stagingFold } from './staging/state.js';
import type { State } from './state.js';
import { offsetFold } from './timers/log-clock.js';
import { acknowledgmentFold } from './tools/acknowledgment.js';
import { catalogFold, everOfferedFold } from './tools/catalog.js';
import { graceFold, triggerFold } from './triggers/state.js';
import { workspaceFold } from './workspace/state.js';

/** Raise this when a fold or a record changes: a write state of another version is rebuilt from the log. */
export const WRITE_MODEL_VERSION = 3;

/** In order: a fold may read what those before it made of the same event. */
export const writeModel = combine<State>([
  offsetFold,
  workspaceFold,
  nameFold,
  accessFold,
  auditFold,
  agentFold,
  assistantAccessFold,
  fileFold,
  attachmentFold,
  revisionFold,
  stagingFold,
  deployedRevisionFold,
  catalogFold,
  everOfferedFold,
  acknowledgmentFold,
  credentialFold,
  runAsFold,
  runFold,
  waitsFold,
  toolUseFold,
  waitingFold,
  inFlightFold,
  approvalFold,
  callFold,
  callsInFlightFold,
  repeatFold,
  fixtureFold,
  evaluationFold(watchRun),
  derivationFold,
  evaluationTimerFold,
  guardFold,
  guardTimerFold,
  scheduleFold,
  tickTimerFold,
  triggerFold,
  graceFold,
  queueFold,
  pendingFold,
  alertFold,
  alertTimerFold,
  proposalFold,
  proposedRevisionFold,
  revisingTimerFold,
]);
