import { Inject, Injectable } from '@nestjs/common';
import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import { isCallersFault } from '#libs/domain/kernel/refusal';
import type { Answered } from '#libs/writer/writer';
import { Workspaces } from '../workspaces/workspaces.js';

/** This node's figures, for Prometheus. They are taken once for each group or scrape, and never for a request. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  private readonly commands = new Counter({
    name: 'revline_commands_total',
    help: 'Commands that this node answered, background work included. The outcome is ok, refused or failed.',
    labelNames: ['outcome'],
    registers: this.registers,
  });

  private readonly groupSize = new Histogram({
    name: 'revline_group_commands',
    help: 'Commands that shared one durable write.',
    buckets: exponentialBuckets(1, 2, 10),
    registers: this.registers,
  });

  private readonly tickLateness = new Histogram({
    name: 'revline_tick_lateness_seconds',
    help: 'How long after its time this node fired a tick.',
    buckets: [0.05, 0.25, 1, 5, 15, 60, 600],
    registers: this.registers,
  });

  private readonly missedTicks = new Counter({
    name: 'revline_ticks_missed_total',
    help: 'Ticks that this node recorded as missed.',
    registers: this.registers,
  });

  constructor(@Inject(Workspaces) workspaces: Workspaces) {
    workspaces.answered$.subscribe((answered) => this.count(answered));
    for (const outcome of ['ok', 'refused', 'failed']) this.commands.inc({ outcome }, 0);
    this.gauge('revline_open_workspaces', 'Workspaces that are open on this node.', [], (gauge) =>
      gauge.set(workspaces.open.all.length),
    );
    this.gauge(
      'revline_workspace_unavailable',
      'It is 1 for each workspace that this node refuses.',
      ['workspace'],
      (gauge) => {
        for (const workspace of workspaces.onDemand.unavailable()) gauge.set({ workspace }, 1);
      },
    );
    this.gauge(
      'revline_waiting_runs',
      'Runs that wait for a worker. Every node reports the same runs, so take the max.',
      ['workspace'],
      (gauge) => {
        for (const [workspace, count] of workspaces.onDemand.waitingRuns()) gauge.set({ workspace }, count);
      },
    );
    this.gauge(
      'revline_projection_lag_events',
      'Events that a view has yet to take in, over the open workspaces.',
      ['view'],
      (gauge) => {
        for (const { projection, lag } of workspaces.open.all.flatMap(({ views }) => views.runners))
          gauge.inc({ view: projection.name }, lag);
      },
    );
    this.gauge('process_resident_memory_bytes', 'The memory that this node holds.', [], (gauge) =>
      gauge.set(process.memoryUsage.rss()),
    );
  }

  private count({ errors, commands, events }: Answered): void {
    const refused = errors.filter(isCallersFault).length;
    this.commands.inc({ outcome: 'ok' }, commands - errors.length);
    if (errors.length > 0) {
      this.commands.inc({ outcome: 'refused' }, refused);
      this.commands.inc({ outcome: 'failed' }, errors.length - refused);
    }
    if (events.length > 0) this.groupSize.observe(commands);
    for (const { event } of events) {
      if (event.type === 'TickFired')
        this.tickLateness.observe((Date.parse(event.clock ?? event.time) - Date.parse(event.data.tick)) / 1000);
      else if (event.type === 'TicksMissed') this.missedTicks.inc(event.data.count);
    }
  }

  /** A figure that is read at each scrape. */
  gauge(name: string, help: string, labelNames: string[], read: (gauge: Gauge) => void): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: this.registers,
      collect() {
        gauge.reset();
        read(gauge);
      },
    });
  }
}
