import type { Projection } from '#libs/projection-runner/projection';
import { accessView } from './access/projection.js';
import { activePointer } from './active-pointer/projection.js';
import { merkleTree } from './merkle-tree/projection.js';
import { proposalsView } from './proposals/projection.js';
import { queuesView } from './queues/projection.js';
import { revisionEvaluations } from './revision-evaluations/projection.js';
import { revisionList } from './revision-list/projection.js';
import { runsView } from './runs/projection.js';
import { timeline } from './timeline/projection.js';
import { toolCallsView } from './tool-calls/projection.js';
import { wiringView } from './wiring/projection.js';

export const projections: Projection[] = [
  activePointer,
  revisionList,
  runsView,
  toolCallsView,
  revisionEvaluations,
  wiringView,
  queuesView,
  proposalsView,
  timeline,
  merkleTree,
  accessView,
];
