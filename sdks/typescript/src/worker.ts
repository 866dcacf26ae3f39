import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { listJson, objectJson, toJson } from './json.js';
import type { Problems, RevlineError } from './problems.js';
import { type Configuration, isWithheld, type Mode, render, sourceHidden } from './release.js';
import { type ClaimedRun, type Ending, endingOf, stepsJson, type Usage, usageOf } from './run.js';
import { type Call, isRefusal, type Server } from './server.js';
import type { Trace } from './spans.js';
import { pause } from './waiting.js';

const POLL_SECONDS = 20;
const RETRY_MILLISECONDS = 500;
/** However long the lease, so that a run that is told to stop soon hears it. */
const LONGEST_HEARTBEAT_MILLISECONDS = 2000;
const ATTEMPTS_WHEN_CLOSING = 5;
const RECORDS_AT_ONCE = 100;
const RECORDS_CHARACTERS = 512 * 1024;

export interface WorkOptions {
  /** All but `test` by default. Name `test` only if the handler heeds `run.writes`. */
  sources?: ('api' | 'schedule' | 'webhook' | 'case' | 'test')[];
  /** Runs at once. 4 by default. */
  concurrency?: number;
  /** How long a run outlives a process that vanishes. 60 by default. */
  leaseSeconds?: number;
}

interface Claim extends Pick<ClaimedRun, 'id' | 'agent' | 'revision' | 'input' | 'source' | 'gateway'> {
  config: Configuration | null;
  variables?: Record<string, string> | null;
  mode: Mode;
  writes: 'simulated' | 'supervised' | 'real' | null;
  lease: string;
  leaseSeconds: number;
}

/** What one call of `record` was given. */
interface Recorded {
  steps: string[];
  usage: Usage | undefined;
}

/** Claims an agent's runs, and gives each to a handler while it renews the lease. */
export class Worker {
  private readonly draining = new AbortController();

  constructor(
    private readonly server: Server,
    private readonly problems: Problems,
    private readonly handle: (run: ClaimedRun, trace: Trace) => unknown,
  ) {}

  /** Resolves once it has drained. It drains and rejects if its claims are refused, as for a revoked token. */
  async work(agent: string, { sources, concurrency = 4, leaseSeconds }: WorkOptions): Promise<void> {
    const asked = { agents: [agent], sources: sources ?? ['api', 'schedule', 'webhook', 'case'], leaseSeconds };
    const body = JSON.stringify({ ...asked, waitSeconds: POLL_SECONDS });
    const inHand = new Set<Promise<unknown>>();
    // No request of the SDK keeps a process alive, but a worker must.
    const alive = setInterval(() => undefined, 2 ** 30);
    try {
      while (!this.draining.signal.aborted) {
        const claim = await this.claim(body);
        if (!claim) continue;
        const served: Promise<unknown> = this.serve(claim).finally(() => inHand.delete(served));
        inHand.add(served);
        if (inHand.size >= concurrency) await Promise.race(inHand);
      }
    } finally {
      await Promise.all(inHand);
      clearInterval(alive);
    }
  }

  /** Claims no more, and lets the runs in hand end. */
  drain(): void {
    this.draining.abort();
  }

  private async claim(body: string): Promise<Claim | undefined> {
    const { signal } = this.draining;
    const idempotencyKey = randomUUID();
    try {
      return await this.reliably<Claim>('/runs/claim', { body, idempotencyKey, waitSeconds: POLL_SECONDS, signal });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    // The poll may have been cut off just as it won a run. Under its key, a claim of nothing is refused only if so.
    const look = this.server.call('/runs/claim', {
      body: '{"agents":[]}',
      idempotencyKey,
      signal: AbortSignal.timeout(2000),
    });
    const hasWon = await look.then(
      () => false,
      (error) => isRefusal(error) && error.code === 'idempotency-key-reused',
    );
    return hasWon ? this.reliably<Claim>('/runs/claim', { body, idempotencyKey }) : undefined;
  }

  private async serve(claim: Claim): Promise<void> {
    const { id, agent, revision, input, source, gateway, config, lease } = claim;
    const over = new AbortController();
    const { signal } = over;
    setMaxListeners(0, signal);
    const trace: Trace = { run: id, spans: [] };
    const waiting: Recorded[] = [];
    let recorded = Promise.resolve();
    void this.beat(claim, over);

    const ending = await endingOf(() => {
      if (!config || isWithheld(config)) throw sourceHidden(agent);
      const run: ClaimedRun = {
        id,
        agent,
        revision,
        input,
        source,
        gateway,
        config,
        signal,
        instructions: render(config, claim.variables ?? undefined),
        get mode() {
          return claim.mode;
        },
        // A supervised write needs an approval, which only the gateway can ask for.
        get writes() {
          return claim.mode === 'live' && (claim.writes ?? 'real') === 'real' ? 'real' : 'simulated';
        },
        record: (steps, usage) => {
          waiting.push({ steps: stepsJson(steps), usage: usageOf(config, usage) });
          // What is recorded while a request is under way goes in the next.
          recorded = recorded.then(() => this.record(claim, waiting.splice(0, RECORDS_AT_ONCE), over));
        },
      };
      return this.handle(run, trace);
    });
    await recorded;
    await this.report(id, 'finish', finishes(lease, ending, trace), over);
    over.abort();
  }

  private async record(claim: Claim, records: Recorded[], over: AbortController): Promise<void> {
    if (records.length === 0) return;
    const usage = records.flatMap((each) => each.usage ?? []);
    const steps = listJson(records.flatMap((each) => each.steps));
    const body = objectJson({ lease: claim.lease, usage: usage.length > 0 ? usage : undefined }, { steps });
    if (records.length === 1) return this.report(claim.id, 'steps', [body], over);
    // Halving finds the step that is refused, which then costs no other.
    const inHalves = async (): Promise<void> => {
      await this.record(claim, records.slice(0, records.length >> 1), over);
      await this.record(claim, records.slice(records.length >> 1), over);
    };
    return body.length > RECORDS_CHARACTERS ? inHalves() : this.report(claim.id, 'steps', [body], over, inHalves);
  }

  /** Sends the first of the bodies that the server takes. With `instead`, a refusal leads there, and is not counted. */
  private async report(
    run: string,
    action: string,
    bodies: string[],
    over: AbortController,
    instead?: () => Promise<void>,
  ): Promise<void> {
    for (const body of bodies) {
      try {
        const call = { body, idempotencyKey: randomUUID(), signal: over.signal };
        const answer = await this.reliably<{ finishedAt: string | null }>(`/runs/${run}/${action}`, call);
        if (action === 'finish') this.problems.stats.sent++;
        if (answer?.finishedAt) over.abort();
        return;
      } catch (error) {
        if (over.signal.aborted) return;
        const { code, message, status = 0 } = error as RevlineError;
        if (![400, 413, 422].includes(status)) {
          this.problems.report(error);
          return over.abort();
        }
        if (instead) return instead();
        this.problems.count('refused', code, `A part of run ${run} is not recorded. ${message}`);
      }
    }
  }

  private async beat(claim: Claim, over: AbortController): Promise<void> {
    const body = JSON.stringify({ lease: claim.lease });
    const interval = Math.min(claim.leaseSeconds * 200, LONGEST_HEARTBEAT_MILLISECONDS / 1.5);
    const renew = async (): Promise<void> => {
      try {
        const { body: answer } = await this.server.call<{ mode: Mode; stop: boolean }>(`/runs/${claim.id}/heartbeat`, {
          body,
          signal: over.signal,
        });
        claim.mode = answer?.mode ?? claim.mode;
        if (answer?.stop) over.abort();
      } catch (error) {
        if (isRefusal(error)) over.abort();
      }
    };
    // One that is stuck on a dead connection must not hold back the next.
    for (await pause(interval, over.signal); !over.signal.aborted; await pause(interval, over.signal)) void renew();
  }

  /** Sends a request until the server takes or refuses it. */
  private async reliably<Body>(path: string, call: Call): Promise<Body | undefined> {
    for (let failures = 0, whileClosing = 0; ; await pause(RETRY_MILLISECONDS, call.signal)) {
      try {
        return (await this.server.call<Body>(path, call)).body;
      } catch (error) {
        if (call.signal?.aborted || isRefusal(error) || (error as RevlineError).status === 413) throw error;
        if (this.draining.signal.aborted && ++whileClosing >= ATTEMPTS_WHEN_CLOSING) throw error;
        if (failures++ === 0) this.problems.report(error);
      }
    }
  }
}

/** The whole ending first. If that is too large, the outcome still counts: a failure would have a case done again. */
function finishes(lease: string, { outcome, cause, output }: Ending<unknown>, { spans }: Trace): string[] {
  const bare = { lease, outcome, cause };
  const encoded = { output: toJson(output) };
  const withSpans = spans.length > 0 ? [objectJson({ ...bare, spans }, encoded)] : [];
  return [...withSpans, objectJson(bare, encoded), JSON.stringify(bare)];
}
