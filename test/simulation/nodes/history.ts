import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { seededRandom } from '../random.js';
import { type Command, found } from './commands.js';
import { Network } from './network.js';
import { type Kind, SimulatedNode, type Told } from './node.js';

const CLIENTS = 5;
const COMMANDS_EACH = 8;
const MOST_ATTEMPTS = 4;
const MOST_STEPS = 50_000;
const MIX: Kind[] = ['request', 'delivery', 'case', 'activation', 'claim', 'claim', 'tick', 'tick', 'read', 'read'];

/** Three writers on one log. The seed decides every command, fault and interleaving. */
export class History {
  readonly attempts: (Told & { kind: Kind; marker: string; start: number; end: number })[] = [];
  readonly errors: unknown[] = [];
  readonly network: Network;
  readonly counts = { crashes: 0, clockJumps: 0 };
  private readonly random: () => number;
  private readonly folder = mkdtempSync(join(tmpdir(), 'revline-test-'));
  private readonly nodes: SimulatedNode[];
  private readonly restarts: Promise<unknown>[] = [];
  private moment = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    this.network = new Network(this.random);
    const onError = (error: unknown) => this.errors.push(error);
    this.nodes = [1, 2, 3].map((number) => new SimulatedNode(join(this.folder, `${number}`), this.network, onError));
  }

  /** As an export has it. */
  get log() {
    return this.network.entries.map((text) => {
      const entry = JSON.parse(text);
      const pieces = Object.entries<string>(entry.seals).map(([name, seal]) => [
        name,
        JSON.parse(this.network.pieces.get(seal)!),
      ]);
      return { entry, content: Object.fromEntries(pieces) };
    });
  }

  async run() {
    try {
      await this.drive(Promise.all(this.nodes.map((node) => node.start())));
      const founding = { actor: '@server', decide: found, answer: () => undefined };
      const reply = await this.drive(this.nodes[0]!.writer!.submit(founding));
      if ('error' in reply) throw reply.error;
      this.network.loss = this.anyOf([0, 0.03, 0.15]);
      const clients = Array.from({ length: CLIENTS }, (_, client) => this.client(client, reply.result.outcome));
      await this.drive(Promise.all(clients), () => this.harm());
      await this.drive(Promise.all(this.restarts));
      while (this.network.deliver()) await nextTurn();
      return this;
    } finally {
      for (const node of this.nodes) node.crash();
      rmSync(this.folder, { recursive: true });
    }
  }

  private anyOf<Item>(items: Item[]) {
    return items[Math.floor(this.random() * items.length)]!;
  }

  /** Delivers one message at a time, until the work is done. */
  private async drive<Result>(work: Promise<Result>, eachStep = () => {}) {
    let done = false;
    void Promise.allSettled([work]).then(() => (done = true));
    for (let step = 0; !done; step++) {
      if (step === MOST_STEPS) throw new Error('The nodes are stuck');
      eachStep();
      this.network.deliver();
      await nextTurn();
    }
    return work;
  }

  private harm() {
    for (const { clock } of this.nodes) clock.jump(20);
    const [node, chance] = [this.anyOf(this.nodes), this.random()];
    if (chance < 0.01) {
      this.counts.clockJumps++;
      node.clock.jump(Math.round((this.random() - 0.5) * 20_000));
    } else if (chance < 0.017 && node.writer) {
      this.counts.crashes++;
      node.crash();
      this.restarts.push(node.start());
    } else if (chance < 0.02 && node.writer) {
      this.restarts.push(node.stop().then(() => node.start()));
    }
  }

  private async client(client: number, wiring: Pick<Command, 'schedule' | 'webhook'>) {
    for (let count = 0; count < COMMANDS_EACH; count++) {
      const [kind, marker] = [this.anyOf(MIX), `${client}-${count}`];
      const answer = await this.command(kind, { ...wiring, marker, run: '' });
      if (kind === 'claim' && answer)
        await this.command('finish', { ...wiring, marker: `${marker}-end`, run: answer.id as string });
    }
  }

  /** Mostly tries again after a failure, and sometimes after a success too, on any node. */
  private async command(kind: Kind, command: Command) {
    let answer: Told['answer'];
    for (let tried = 0; tried < MOST_ATTEMPTS; tried++) {
      const start = this.moment++;
      const told = await this.anyOf(this.nodes).send(kind, command);
      this.attempts.push({ ...told, kind, marker: command.marker, start, end: this.moment++ });
      answer ??= told.answer;
      if (this.random() > (told.outcome === 'ok' ? 0.2 : 0.8)) break;
    }
    return answer;
  }
}
