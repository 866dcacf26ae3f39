import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '#libs/api/client';
import type { Criterion } from '#libs/configuration/schema';
import { checked } from './checked-client.js';

export const agent = 'support';
export const CITES: Criterion = { text: 'Cites the order' };
export const POLITE: Criterion = { text: 'Is polite', severity: 'low' };
export const SAFE: Criterion = { text: 'Refunds once', severity: 'critical' };

type Held = { id: string; lease?: string };

/** Waits for what a reactor does. */
export async function eventually<Value>(read: () => Promise<Value>, holds: (value: Value) => unknown) {
  for (let tries = 0; ; tries++) {
    const value = await read();
    if (holds(value)) return value;
    if (tries === 750) throw new Error(`It never came about. The last was ${JSON.stringify(value)}`);
    await sleep(20);
  }
}

export function times<Value>(count: number, work: (index: number) => Promise<Value>) {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}

/** An agent whose runs and verdicts a test makes by hand. */
export class JudgedAgent {
  constructor(private readonly client: () => Client) {}

  get api() {
    return checked(this.client());
  }

  create(criteria: Criterion[]) {
    return this.api.createAgent({ name: agent, config: { instructions: 'Help.', criteria } });
  }

  change(criteria: Criterion[], guard?: boolean | { runs: number }) {
    return this.api.forkRevision({ agent, config: { instructions: 'Help more.', criteria }, activate: true, guard });
  }

  start(request = {}) {
    return this.api.requestRun({ agent, claim: true, leaseSeconds: 86_400, ...request });
  }

  async finish({ id: run, lease }: Held, outcome: 'completed' | 'failed' = 'completed', output?: unknown) {
    await this.api.finishRun({ run, lease: lease!, outcome, output });
    return run;
  }

  async run(outcome: 'completed' | 'failed' = 'completed', output?: unknown) {
    return this.finish(await this.start(), outcome, output);
  }

  /** Gives every verdict: these criteria are missed, and the others met. */
  async judge(run: string, ...missed: Criterion[]) {
    const { criteria } = await this.api.getRunEvaluation({ run });
    const verdicts = criteria.map(({ id, text }) => ({
      criterion: id,
      passed: !missed.some((each) => each.text === text),
    }));
    await this.api.evaluateRun({ run, verdicts });
    return run;
  }

  judgedRuns(count: number, ...missed: Criterion[]) {
    return times(count, async () => this.judge(await this.run(), ...missed));
  }

  figures(revision: number, window: { since?: string; until?: string; asOf?: number } = {}) {
    return this.api.getEvaluations({ agent, revision, ...window });
  }
}
