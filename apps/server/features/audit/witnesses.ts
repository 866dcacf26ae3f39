import { Inject } from '@nestjs/common';
import { pause } from '#libs/clock/clock';
import { Refusal } from '#libs/domain/kernel/refusal';
import { NODE, type ServerNode } from '../../platform/config/node.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Metrics } from '../../platform/metrics/metrics.js';
import { Reactor } from '../../platform/timers/reactor.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { REOPEN_MILLISECONDS, Sender } from './witness-sender.js';
import { Standing } from './witness-standing.js';

const ROUND_MILLISECONDS = 1000;
const OPENED_IN_A_ROUND = 4;
const FIRST_ANSWER_MILLISECONDS = 2000;

/** Has every log cosigned by the operator's witnesses. Each node does so for itself, and keeps its own cosignatures. */
@Handlers()
export class Witnesses {
  private readonly standings = new Map<string, Standing[]>();
  /** The last that was known of each, so that a workspace stays in the figures while it opens or closes. */
  private readonly lengths = new Map<string, number>();
  /** The workspaces whose cosignatures have been held against their logs since the start. */
  private readonly checked = new Set<string>();
  readonly reactors: Reactor[];

  constructor(
    @Inject(NODE) private readonly node: ServerNode,
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(Metrics) metrics: Metrics,
  ) {
    const { witnesses } = node.operatorFile;
    this.reactors = witnesses.map((_, at) => new Reactor(({ workspace }) => this.send(workspace, at)));
    if (witnesses.length > 0) this.reactors.push(new Reactor(({ workspace }) => this.openThoseBehind(workspace)));

    const labels = ['workspace', 'witness'];
    metrics.gauge(
      'revline_witness_lag_events',
      'Events that a witness has yet to cosign for this node.',
      labels,
      (gauge) => {
        for (const { workspace, standing, behind } of this.all())
          gauge.set({ workspace, witness: standing.witness.key.name }, behind);
      },
    );
    metrics.gauge(
      'revline_witness_problem',
      'It is 1 while a witness does not cosign.',
      [...labels, 'problem'],
      (gauge) => {
        for (const { workspace, standing } of this.all()) {
          const { witness, problem } = standing;
          if (problem) gauge.set({ workspace, witness: witness.key.name, problem: problem.code }, 1);
        }
      },
    );
  }

  async of(workspace: Workspace): Promise<Standing[]> {
    for (const { problem, firstAnswer } of this.standingsOf(workspace.name)) if (!problem) await firstAnswer;
    return this.fitting(workspace);
  }

  /** Without any cosignature on a history that a restore undid, or under an origin that the log has left. */
  private async fitting({ name, checkpoints, clock }: Workspace): Promise<Standing[]> {
    for (const standing of this.standingsOf(name)) {
      const { cosigned } = standing;
      if (!cosigned || (cosigned.origin === checkpoints.signer.name && (await checkpoints.isContinued(cosigned))))
        continue;
      if (standing.cosigned === cosigned) standing.setAside(clock.now());
    }
    this.checked.add(name);
    return this.standingsOf(name);
  }

  /** With the cosignature of every witness that has come as far. */
  async latestCosigned(workspace: Workspace): Promise<string> {
    const all = (await this.of(workspace)).flatMap(({ cosigned }) => cosigned ?? []);
    const [latest, ...others] = all.sort((left, right) => right.size - left.size);
    if (!latest) throw new Refusal('not-found', 'No witness has cosigned this log yet. `revline witnesses` says why.');
    return latest.note + others.flatMap(({ size, line }) => (size === latest.size ? line : [])).join('');
  }

  private standingsOf(workspace: string): Standing[] {
    const { operatorFile, folder } = this.node;
    const standings =
      this.standings.get(workspace) ??
      operatorFile.witnesses.map((witness) => new Standing(witness, folder.filesOf(workspace).checkpoint));
    this.standings.set(workspace, standings);
    return standings;
  }

  private all(): { workspace: string; standing: Standing; behind: number }[] {
    for (const [workspace, length] of this.workspaces.onDemand.lengths()) this.lengths.set(workspace, length);
    return [...this.lengths].flatMap(([workspace, length]) => {
      const mayBeUndone = this.node.options.restored !== undefined && !this.checked.has(workspace);
      return this.standingsOf(workspace).map((standing) => ({
        workspace,
        standing,
        behind: mayBeUndone || standing.size > length ? length : length - standing.size,
      }));
    });
  }

  private async send(workspace: Workspace, at: number): Promise<void> {
    const { usage, closing } = workspace;
    let onAnswer!: () => void;
    this.standingsOf(workspace.name)[at]!.firstAnswer = new Promise((resolve) => {
      onAnswer = resolve;
      setTimeout(resolve, FIRST_ANSWER_MILLISECONDS).unref();
    });
    usage.hold();
    const standings = await this.fitting(workspace)
      .catch((error: unknown) => {
        if (!closing.aborted) throw error;
      })
      .finally(() => usage.release());
    if (standings) await new Sender(workspace, standings[at]!).run(onAnswer);
  }

  /** What is owed to a witness is on no log, so no timer opens a closed workspace for it. */
  private async openThoseBehind(workspace: Workspace): Promise<void> {
    const { clock, closing } = workspace;
    const { home, open, onDemand } = this.workspaces;
    while (workspace === home && !closing.aborted) {
      await pause(clock, ROUND_MILLISECONDS, closing);
      const now = clock.monotonic();
      const due = this.all()
        .filter(({ workspace, standing, behind }) => behind > 0 && standing.reopenAt <= now && !open.find(workspace))
        .sort((left, right) => left.standing.reopenAt - right.standing.reopenAt);
      for (const name of [...new Set(due.map((each) => each.workspace))].slice(0, OPENED_IN_A_ROUND)) {
        // One that fails to open must not keep the others waiting.
        for (const standing of this.standingsOf(name)) standing.reopenAt = now + REOPEN_MILLISECONDS;
        onDemand.want(name);
      }
    }
  }
}
