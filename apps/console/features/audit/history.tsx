import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useMay } from '../../base/api/session.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { later } from '../../base/ui/later.js';
import { Segments } from '../../base/ui/segments.js';
import { Blame } from './blame.js';
import { Postmortem } from './postmortem.js';
import { Recall } from './recall.js';
import './history.css';

const Timeline = later(() => import('./timeline.js'), /\/history$/);

export function History({ agent }: { agent: Agent }): ReactNode {
  const [path, navigate] = useLocation();
  const part = path.split('/')[4] ?? '';
  const parts: [string, string][] = [
    ['', 'Timeline'],
    ['blame', 'Blame'],
    ['recall', 'Recall'],
  ];
  if (useMay('readLog')) parts.push(['postmortem', 'Post-mortem']);
  const View = part === 'blame' ? Blame : part === 'recall' ? Recall : part === 'postmortem' ? Postmortem : Timeline;
  return (
    <div className="stack">
      <Segments
        label="History"
        value={part}
        options={parts}
        onChange={(next) => navigate(agentAddress(agent.name, next ? `/history/${next}` : '/history'))}
      />
      <View agent={agent.name} />
    </div>
  );
}
