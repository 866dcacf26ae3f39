import type { Projection } from '#libs/projection-runner/projection';
import { accessView } from '#projections/access/projection';
import { evaluationsView } from '#projections/evaluations/projection';
import { merkleTree } from '#projections/merkle-tree/projection';
import { noticesView } from '#projections/notices/projection';
import { pieceKindsView } from '#projections/piece-kinds/projection';
import { pieceLinks } from '#projections/piece-links/projection';
import { proposalsView } from '#projections/proposals/projection';
import { queuesView } from '#projections/queues/projection';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { schedulingView } from '#projections/scheduling/projection';
import { timeline } from '#projections/timeline/projection';
import { toolsView } from '#projections/tools/projection';
import { trialsView } from '#projections/trials/projection';

/** The busiest come first, so that dealing them out to threads in turn shares the work of a rebuild. */
export const projections: Projection[] = [
  runsView,
  evaluationsView,
  merkleTree,
  timeline,
  pieceLinks,
  toolsView,
  trialsView,
  queuesView,
  revisionsView,
  schedulingView,
  noticesView,
  proposalsView,
  accessView,
];

export function projectionsKept(hideSource: boolean): Projection[] {
  return hideSource ? [...projections, pieceKindsView] : projections;
}
