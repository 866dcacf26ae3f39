import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { RunPair } from '../features/runs/run-pair.js';
import { TrialPage } from '../features/trials/trial-page.js';
import { TrialList } from '../features/trials/trials.js';

export function Trials({ agent }: { agent: Agent }): ReactNode {
  const id = useLocation()[0].split('/')[4];
  return id ? <TrialPage key={id} id={id} Pair={RunPair} /> : <TrialList agent={agent.name} />;
}
