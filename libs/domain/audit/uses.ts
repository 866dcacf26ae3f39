import { pause } from '../agents/decisions.js';
import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, scanAll, type StateReader } from '../kernel/state.js';
import { candidateOf, endRollout } from '../releases/candidacy.js';
import { piecesOf } from '../revisions/intact.js';
import { activeRevision, findVersion, versions } from '../revisions/state.js';
import { interrupt } from '../runs/ending.js';
import { openLeases } from '../runs/in-flight.js';
import { findRun } from '../runs/state.js';
import { waitingRuns } from '../runs/waiting.js';
import { schedules } from '../scheduling/schedule-state.js';
import { offersIn } from '../tools/catalog.js';
import { cancelTrial } from '../trials/concluding.js';
import { findTrial, openTrialsIn, SIDES, trialExamples } from '../trials/state.js';
import type { User } from './users.js';

/** Something that would go wrong if it lost one of these pieces. */
export interface Use {
  user: User;
  seals: (Seal | undefined)[];
  /** An open run also uses whatever its own events name. */
  run?: string;
  /** Why an erasure is refused. */
  objection: string;
  /** Stops it, for an erasure that cannot be refused. */
  stop(context: Context): Decision;
}

export function sealsInUse(state: StateReader): Set<Seal | undefined> {
  return new Set([...usesIn(state)].flatMap(({ seals }) => seals));
}

export function* usesIn(state: StateReader): Generator<Use, void> {
  for (const { name } of scanAll(state, agents, [], ({ name }) => [name])) {
    const active = activeRevision(state, name);
    yield {
      user: { kind: 'revision', id: name },
      seals: piecesOf(state, findVersion(state, active)),
      objection: `Revision ${active.number} of "${name}" is active, and uses this content. Activate a revision without it first.`,
      stop: (context) => pause(context, name),
    };
    const candidate = candidateOf(state, name);
    if (!candidate) continue;
    yield {
      user: { kind: 'revision', id: name },
      seals: piecesOf(state, findVersion(state, candidate)),
      objection: `Revision ${candidate.number} of "${name}" is being rolled out, and uses this content. Stop the rollout first.`,
      stop: (context) => endRollout(context, name, 'stopped'),
    };
  }
  for (const { id, agent, input, labels, settings } of scanAll(state, schedules, [], ({ id }) => [id])) {
    yield {
      user: { kind: 'schedule', id },
      seals: [input, ...Object.values(labels?.seals ?? {})],
      objection: `Schedule ${id} of "${agent}" gives this content to each of its runs. Change it first, or name only the other pieces.`,
      *stop() {
        const data = { schedule: id, agent, ...settings, enabled: false, next: null };
        yield { type: 'ScheduleChanged', data, seals: {} };
      },
    };
  }
  for (const { connector, definitions } of offersIn(state)) {
    yield {
      user: { kind: 'connector', id: connector },
      seals: [definitions],
      objection: `Runs get these definitions with the tools of "${connector}". Change them in the connector and refresh it, or take it out of the operator's file.`,
      *stop() {
        yield { type: 'ConnectorRemoved', data: { connector } };
      },
    };
  }
  for (const { id, agent } of openTrialsIn(state)) {
    const pins = SIDES.map((side) => findTrial(state, id)[side]);
    const examples = [...scanAll(state, trialExamples, [id], ({ index }) => [id, index])];
    yield {
      user: { kind: 'trial', id },
      seals: [
        ...pins.flatMap(({ revision, version }) =>
          piecesOf(state, recorded(state, versions, [agent, revision, version])),
        ),
        ...examples.flatMap(({ seals }) => [seals.input, seals.variables, seals.criteria]),
      ],
      objection: `Trial ${id} is running, and uses this content. Let it conclude, or cancel it.`,
      stop: (context) => cancelTrial(context, id),
    };
  }
  const open = [...openLeases(state).map(({ run }) => run), ...Array.from(waitingRuns.all(state), ({ id }) => id)];
  for (const run of open) {
    const { agent, input, labels, pin } = findRun(state, run);
    const pinned = pin ? piecesOf(state, recorded(state, versions, [agent, pin.revision, pin.version])) : [];
    yield {
      user: { kind: 'run', id: run },
      seals: [input, labels?.seals.variables, ...pinned],
      run,
      objection: `Run ${run} is open, and uses this content. Let it end, or interrupt it.`,
      stop: (context) => interrupt(context, run),
    };
  }
}
