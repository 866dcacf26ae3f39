import type { Endpoint } from '../../platform/bus/endpoint.js';
import type { Reactor } from '../../platform/timers/reactor.js';
import { guardEndpoints, guardReactor } from '../releases/guards.js';
import { comparisonEndpoint } from './comparison.js';
import { derivationEndpoints, derivationReactor } from './derived-criteria.js';
import { figureEndpoints } from './figures.js';
import { judgingReactors } from './judging.js';
import { seriesEndpoint } from './series.js';
import { trialEndpoint } from './trial.js';
import { verdictEndpoints } from './verdicts.js';

export const evaluationEndpoints: Endpoint[] = [
  ...verdictEndpoints,
  ...figureEndpoints,
  comparisonEndpoint,
  seriesEndpoint,
  trialEndpoint,
  ...derivationEndpoints,
  ...guardEndpoints,
];

export const evaluationReactors: Reactor[] = [...judgingReactors, derivationReactor, guardReactor];
