import type { Endpoint } from '../../platform/bus/endpoint.js';
import { blameEndpoint } from './blame.js';
import { erasureEndpoint } from './erasure.js';
import { postmortemEndpoints } from './postmortem.js';
import { proofEndpoints } from './proofs.js';
import { searchEndpoint } from './search.js';

export const auditEndpoints: Endpoint[] = [
  blameEndpoint,
  ...postmortemEndpoints,
  ...proofEndpoints,
  searchEndpoint,
  erasureEndpoint,
];
