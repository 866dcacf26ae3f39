import type { Entry } from '#libs/domain/kernel/event';
import { Frontier } from '#libs/proofs/frontier';
import type { TreeHead } from '#libs/proofs/verification';
import type { EventLine } from './event-line.js';
import { Fault, must } from './fault.js';
import { applyRules } from './rules.js';
import { World } from './world.js';

/** Checks an export of all events: their order, the tree, and the rules. */
export class WholeLog {
  private readonly tree = new Frontier();
  private readonly world = new World();
  readonly assignments = this.world.assignments;
  private last: Entry | undefined;
  private continuesEarlier = false;

  constructor(
    private readonly checkpoint: TreeHead,
    private readonly earlier: TreeHead | undefined,
  ) {
    if (earlier && earlier.size > checkpoint.size) {
      throw new Fault(
        `The earlier checkpoint covers ${earlier.size} events, and the export only ${checkpoint.size}. Events were removed, or it is not the earlier one.`,
        checkpoint.size,
      );
    }
  }

  /** Of the line that comes next. */
  get position(): number {
    return this.tree.size;
  }

  take({ entry, leaf, content }: EventLine): void {
    const { position } = this;
    const last = this.last ?? entry;
    if (position === this.checkpoint.size)
      throw new Fault(`The checkpoint covers ${position} events. This one was added.`);
    if (entry.position !== position)
      throw new Fault(`The event here says that it is ${entry.position}. One was dropped, added or moved.`);
    must((entry.type === 'LogStarted') === (position === 0), 'A log begins with LogStarted, and has only one.');
    must(entry.workspace === last.workspace, 'The event is of another workspace than the one before.');
    must(entry.time >= last.time, 'Time runs backwards: this event or the one before was changed.');
    applyRules(this.world, entry, content);
    this.tree.append(leaf);
    this.last = entry;
    if (this.tree.size === this.earlier?.size) this.continuesEarlier = this.tree.root().equals(this.earlier.root);
  }

  finish(): void {
    const { checkpoint, earlier, position } = this;
    if (position < checkpoint.size)
      throw new Fault(
        `The export ends here, but the checkpoint covers ${checkpoint.size} events. Its tail was cut.`,
        position,
      );
    if (!this.tree.root().equals(checkpoint.root)) {
      const [from, to] = !earlier
        ? [0, position]
        : this.continuesEarlier
          ? [earlier.size, position]
          : [0, earlier.size];
      throw new Fault(
        `The events do not hash to the checkpoint's root. An entry at positions ${from} to ${to - 1} was changed.`,
      );
    }
    if (earlier && !this.continuesEarlier) {
      throw new Fault(
        `The export is well signed, but its first ${earlier.size} events are not those of the earlier checkpoint. History was rewritten by a holder of the key, or an older backup was restored.`,
      );
    }
    for (const [name, { active }] of this.world.agents) must(active !== null, `"${name}" has no active revision.`);
  }
}
