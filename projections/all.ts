import type { Projection } from '#libs/projection-runner/projection';
import { accessView } from './access/projection.js';
import { activePointer } from './active-pointer/projection.js';
import { merkleTree } from './merkle-tree/projection.js';
import { pieceKindsView } from './piece-kinds/projection.js';
import { proposalsView } from './proposals/projection.js';
import { queuesView } from './queues/projection.js';
import { revisionEvaluations } from './revision-evaluations/projection.js';
import { revisionList } from './revision-list/projection.js';
import { runsView } from './runs/projection.js';
import { timeline } from './timeline/projection.js';
import { toolCallsView } from './tool-calls/projection.js';
import { wiringView } from './wiring/projection.js';

/** The busiest come first, so that dealing them out to threads in turn shares the work of a rebuild. */
export const projections: Projection[] = [
  runsView,
  revisionEvaluations,
  merkleTree,
  timeline,
  toolCallsView,
  queuesView,
  revisionList,
  activePointer,
  wiringView,
  proposalsView,
  accessView,
];

export function projectionsKept(hideSource: boolean): Projection[] {
  return hideSource ? [...projections, pieceKindsView] : projections;
}
