import type { Endpoint } from '../../platform/bus/endpoint.js';
import { proposalCommands } from './commands.js';
import { proposalQueries } from './queries.js';

const needsSource = 'it takes and shows no proposals. Change the agent with a push or a draft';

export const proposalEndpoints: Endpoint[] = [...proposalCommands, ...proposalQueries].map((endpoint) =>
  'command' in endpoint
    ? { ...endpoint, command: { ...endpoint.command, needsSource } }
    : { ...endpoint, query: { ...endpoint.query, needsSource } },
);
