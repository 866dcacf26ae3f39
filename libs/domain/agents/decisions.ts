import { sameValue } from '#libs/configuration/normalise';
import type { Context, Decision } from '../kernel/decision.js';
import type { Settings } from './settings.js';
import { findAgent, modeOf } from './state.js';

export function* pause({ state }: Context, agent: string): Decision {
  if (!findAgent(state, agent).paused) yield { type: 'AgentPaused', data: { agent } };
}

export function* returnToDryRun({ state }: Context, agent: string): Decision {
  if (modeOf(findAgent(state, agent)) === 'live') yield { type: 'AgentReturnedToDryRun', data: { agent } };
}

export function* changeSettings({ state }: Context, agent: string, wanted: Partial<Settings>): Decision {
  const current = findAgent(state, agent).settings;
  const changed = Object.entries(wanted).filter(([name, value]) => !sameValue(value, current[name as keyof Settings]));
  if (changed.length > 0) yield { type: 'SettingsChanged', data: { agent, settings: Object.fromEntries(changed) } };
}
