export { RevlineError, type Stats } from './problems.js';
export type { Configuration, Mode, Variables } from './release.js';
export { Revline, type RevlineOptions, type RunOptions } from './revline.js';
export type { ClaimedRun, Run, Usage } from './run.js';
export type { SpanProcessor } from './spans.js';
export type { WorkOptions } from './worker.js';
