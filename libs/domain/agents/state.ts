import type { Event } from '../kernel/event.js';
import { changesNothing, type Fold } from '../kernel/fold.js';
import { notFound, type Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader, type Records, table, update } from '../kernel/state.js';
import type { agentEvents } from './events.js';
import { DEFAULT_SETTINGS, type Mode, type Settings } from './settings.js';

/** How a running rollout splits an agent's runs. */
export interface Split {
  rollout: string;
  salt: string;
  candidate: number;
  /** Those that have begun, each with the position at which it did. */
  phases: { position: number; percent: number }[];
}

export interface Agent {
  name: string;
  createdBy: string;
  createdAt: string;
  /** 0 only inside the command that creates the agent. */
  activeRevision: number;
  /** The position at which it last went live. Missing in dry run. */
  liveSince?: number;
  paused: boolean;
  split?: Split;
  /** The last that ended, with the positions of its start and its end. */
  lastRollout?: { candidate: number; from: number; until: number };
  /** Of the last rollout that was stopped. `clock` is the log's, in milliseconds. */
  lastStop?: { from: number; by: string; at: string; clock: number };
  settings: Settings;
  /** The destructive tools that it may call for real. */
  acknowledged?: string[];
  /** Whose credentials its tools use, in place of its creator's. */
  runAs?: string;
  /** Only for a staging copy. `base` is production's revision as of the copy, or of its last deploy. */
  staging?: { production: string; base: number };
}

export const agents = table<[name: string], Agent>('agents');

function movePointer(state: Records, { data }: Event<'RevisionActivated' | 'RevisionRolledBack'>): void {
  update(state, agents, [data.agent], { activeRevision: data.revision });
}

export const agentFold: Fold<keyof typeof agentEvents> = {
  AgentCreated(state, { data: { agent: name }, actor: createdBy, time: createdAt }) {
    state.put(agents, [name], {
      name,
      createdBy,
      createdAt,
      activeRevision: 0,
      paused: false,
      settings: DEFAULT_SETTINGS,
    });
  },
  AgentPaused: (state, { data }) => update(state, agents, [data.agent], { paused: true }),
  AgentStopped: changesNothing,
  AgentResumed: (state, { data }) => update(state, agents, [data.agent], { paused: false }),
  AgentPromoted: (state, { data, position }) => update(state, agents, [data.agent], { liveSince: position }),
  AgentReturnedToDryRun: (state, { data }) => update(state, agents, [data.agent], { liveSince: undefined }),
  SettingsChanged(state, { data }) {
    const { settings } = recorded(state, agents, [data.agent]);
    update(state, agents, [data.agent], { settings: { ...settings, ...data.settings } });
  },
  RevisionActivated: movePointer,
  RevisionRolledBack: movePointer,
};

export function noSuchAgent(name: string): Refusal {
  return notFound(`agent "${name}"`);
}

export function findAgent(state: RecordReader, name: string): Agent {
  const agent = state.get(agents, [name]);
  if (!agent?.activeRevision) throw noSuchAgent(name);
  return agent;
}

export function modeOf(agent: Agent): Mode {
  return agent.liveSince === undefined ? 'dry-run' : 'live';
}
