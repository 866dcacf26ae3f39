import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { hashed } from './files.js';
import { listJson, objectJson, toJson } from './json.js';
import { Problems, RevlineError, type Stats } from './problems.js';
import { ReleaseCache } from './release-cache.js';
import { type Configuration, type Release, render, revisionFor, valuesFor, type Variables } from './release.js';
import { type ClaimedRun, endingOf, type Run, stepsJson, type Usage, usageOf } from './run.js';
import { scoreLine, Sender } from './sender.js';
import { Server } from './server.js';
import { collector, type SpanProcessor, type Trace } from './spans.js';
import { LINE_BYTES, Spool } from './spool.js';
import { within } from './waiting.js';
import { Worker, type WorkOptions } from './worker.js';

const FLUSH_MILLISECONDS = 3000;

export interface RevlineOptions {
  /** `REVLINE_URL`, or else `http://127.0.0.1:7450`. */
  url?: string | undefined;
  /** `REVLINE_TOKEN`. The role `worker` is enough. */
  token?: string | undefined;
  /** `REVLINE_WORKSPACE`, or else `default`. */
  workspace?: string | undefined;
  /** Holds the releases and the spool. `REVLINE_STATE_DIR`, or else `~/.local/state/revline-sdk`. */
  stateDir?: string | undefined;
  /** 256 MiB by default. */
  maxSpoolBytes?: number | undefined;
  /** Hears what goes wrong in the background. By default that is a warning, once a minute for each code. */
  onError?: (error: RevlineError) => void;
}

export interface RunOptions<Input = unknown> {
  input?: Input | undefined;
  variables?: Variables | undefined;
  /** A conversation's runs count as one, and stay on one side of a rollout. */
  conversation?: string | number | null | undefined;
  user?: string | number | null | undefined;
  tags?: string[] | undefined;
  traceId?: string | undefined;
}

/** The clients that have work in the background. Each gets a last flush when the application is done. */
const active = new Set<Revline>();
const closeAll = (): void => active.forEach((client) => void client.close());

const label = (value?: string | number | null): string | undefined => String(value ?? '') || undefined;

/** A UUID of version 7. Ids in order of time are quicker to record, and its end, which is the short id, is random. */
function newRunId(): string {
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

export class Revline {
  private readonly home: string;
  private readonly server: Server;
  private readonly problems: Problems;
  private readonly spool: Spool;
  private readonly sender: Sender;
  private readonly releases = new Map<string, ReleaseCache>();
  private readonly workers = new Map<Worker, Promise<void>>();
  /** The runs in flight, each with the scores that will follow it into the spool. */
  private readonly inFlight = new Map<string, string[]>();

  constructor(options: RevlineOptions = {}) {
    const { env } = process;
    const url = (options.url || env.REVLINE_URL || 'http://127.0.0.1:7450').trim().replace(/\/+$/, '');
    const token = (options.token || env.REVLINE_TOKEN)?.trim();
    const workspace = options.workspace || env.REVLINE_WORKSPACE || 'default';
    const stateDir =
      options.stateDir ||
      env.REVLINE_STATE_DIR ||
      join(env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'revline-sdk');
    if (!token) throw new RevlineError('unauthenticated', 'Revline needs a token. Pass `token`, or set REVLINE_TOKEN.');
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new RevlineError('invalid', "Revline's URL must be one such as https://revline.example.com.");
    }
    this.server = new Server(`${url}/v1/workspaces/${encodeURIComponent(workspace)}`, token);
    // What is meant for one server and workspace must never reach another.
    this.home = resolve(stateDir, hashed(this.server.base));
    this.problems = new Problems(options.onError);
    this.spool = new Spool(join(this.home, 'spool'), options.maxSpoolBytes ?? 256 * 2 ** 20, this.problems);
    this.sender = new Sender(this.spool, this.server, this.problems, () => {
      for (const release of this.releases.values()) release.store();
    });
    this.activate();
  }

  get stats(): Stats {
    return { ...this.problems.stats };
  }

  /** Makes the spans inside a run its transcript and usage. Add it only to a tracer provider that you do not register. */
  get spanProcessor(): SpanProcessor {
    collector.isInUse = true;
    return collector;
  }

  /** Runs the handler on the agent's release, and records the run. Its result is the output, and a throw fails it. */
  async run<Output, Input = undefined>(
    agent: string,
    options: RunOptions<Input>,
    handler: (run: Run<Input>) => Output,
  ): Promise<Awaited<Output>> {
    const release = await this.releaseOf(agent).current();
    const id = newRunId();
    const conversation = label(options.conversation);
    const { revision, config } = chosen(agent, release, conversation ?? id);
    const { position, mode } = release;
    const variables = valuesFor(config, options.variables);
    const started = Date.now();
    const input = toJson(options.input);
    const steps: string[] = [];
    const usage: Usage[] = [];
    const trace: Trace = { run: id, spans: [] };
    const scores: string[] = [];

    this.inFlight.set(id, scores);
    const ending = await endingOf(() => {
      const run: Run<Input> = {
        id,
        agent,
        revision,
        config,
        mode,
        instructions: render(config, variables),
        input: options.input as Input,
        writes: mode === 'live' ? 'real' : 'simulated',
        record(more, tokens) {
          steps.push(...stepsJson(more));
          const used = usageOf(config, tokens);
          if (used) usage.push(used);
        },
      };
      return collector.collect(trace, () => handler(run));
    });
    this.inFlight.delete(id);

    const report = {
      id,
      agent,
      revision,
      position,
      conversation,
      variables,
      startedAt: new Date(started).toISOString(),
      // The clock may have been set back.
      endedAt: new Date(Math.max(started, Date.now())).toISOString(),
      outcome: ending.outcome,
      cause: ending.cause,
      usage: usage.length > 0 ? usage : undefined,
      user: label(options.user),
      tags: options.tags ?? undefined,
      traceId: label(options.traceId) ?? trace.traceId,
    };
    const encoded = { input, output: toJson(ending.output), steps: steps.length > 0 ? listJson(steps) : undefined };
    let line = objectJson(report, encoded);
    if (trace.spans.length > 0 && (steps.length === 0 || usage.length === 0)) {
      const traced = objectJson({ ...report, spans: trace.spans }, encoded);
      if (Buffer.byteLength(traced) < LINE_BYTES) line = traced;
      else
        this.problems.report(
          new RevlineError('too-large', `Run ${id} is recorded without its spans, which are over 2 MiB.`),
        );
    }
    this.send(line, `Run ${id}`);
    for (const score of scores) this.send(score, `A score of run ${id}`);
    if (ending.outcome === 'failed') throw ending.error;
    return ending.output;
  }

  /** Scores a run, in place of its earlier score of that name. The score goes through the spool, behind its run. */
  score(runId: string, name: string, value: number | boolean, comment?: string): void {
    const line = scoreLine({ run: runId, name, value, comment });
    const waiting = this.inFlight.get(runId);
    if (waiting) waiting.push(line);
    else this.send(line, `A score of run ${runId}`);
  }

  /** Serves the runs that Revline starts, such as those of schedules, webhooks and cases, until `close`. */
  work<Input = unknown>(
    agent: string,
    handler: (run: ClaimedRun<Input>) => unknown,
    options: WorkOptions = {},
  ): Promise<void> {
    this.activate();
    const worker = new Worker(this.server, this.problems, (run, trace) =>
      collector.collect(trace, () => handler(run as ClaimedRun<Input>)),
    );
    const working = worker.work(agent, options).finally(() => this.workers.delete(worker));
    this.workers.set(worker, working);
    return working;
  }

  /** Sends the spool now. It never throws, and says whether everything was sent. */
  flush(milliseconds = FLUSH_MILLISECONDS): Promise<boolean> {
    this.activate();
    return this.sender.flush(milliseconds);
  }

  /** Sends what it can, leaves the rest on disk, and ends all work in the background. A later run begins it again. */
  async close(milliseconds = FLUSH_MILLISECONDS): Promise<boolean> {
    const deadline = performance.now() + milliseconds;
    for (const worker of this.workers.keys()) worker.drain();
    const drained = within(milliseconds, Promise.allSettled(this.workers.values()));
    // What a handler scores while it drains is sent too, and a slow one does not hold up the rest.
    await Promise.all([drained, this.workers.size > 0 && this.flush(milliseconds)]);
    const isSent = await this.flush(Math.max(deadline - performance.now(), 0));
    this.sender.stop();
    this.spool.closeFile();
    for (const release of this.releases.values()) release.stop();
    active.delete(this);
    if (active.size === 0) process.off('beforeExit', closeAll);
    return isSent;
  }

  private activate(): void {
    if (active.has(this)) return;
    if (active.size === 0) process.on('beforeExit', closeAll);
    active.add(this);
    this.sender.start();
  }

  private releaseOf(agent: string): ReleaseCache {
    let cache = this.releases.get(agent);
    if (cache?.isFollowing) return cache;
    this.activate();
    cache = new ReleaseCache(
      agent,
      join(this.home, `release-${hashed(agent)}.json`),
      this.server,
      this.problems,
      this.sender,
    );
    this.releases.set(agent, cache);
    return cache;
  }

  private send(line: string, what: string): void {
    this.activate();
    this.spool.append(line, what);
    this.sender.wake();
  }
}

function chosen(agent: string, release: Release, unit: string): { revision: number; config: Configuration } {
  if (release.paused) throw new RevlineError('agent-paused', `The agent "${agent}" is paused.`);
  const revision = revisionFor(release, unit);
  if (!revision?.config) throw new RevlineError('no-active-revision', `The agent "${agent}" has no active revision.`);
  return { revision: revision.number, config: revision.config };
}
