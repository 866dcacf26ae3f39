import type { EventType } from '#libs/domain/kernel/event';
import { type TreeHead, verifyInclusion } from '#libs/proofs/verification';
import type { EventLine } from './event-line.js';
import type { RunProofs } from './export-format.js';
import { Fault, must } from './fault.js';
import { advance, type Assignments, checkAssigned, checkReported, type Split, splitFrom, unitOf } from './split.js';
import type { Pin } from './world.js';

/** What a run's export holds beside the run's own events. */
const BACKGROUND: EventType[] = [
  'RevisionSaved',
  'DraftForked',
  'RevisionActivated',
  'RevisionRolledBack',
  'RolloutStarted',
  'RolloutAdvanced',
  'FileStored',
  'ContentErased',
  'MemberDescribed',
];

function nameOf(agent: string, { revision, version, hash }: Pin): string {
  return [agent, revision, version, hash].join(' ');
}

/** Checks the export of one run. A proof shows that an event is in the log, and never that no other is. */
export class OneRun {
  private count = 0;
  private isRequested = false;
  private readonly saved = new Set<string>();
  private active: string | undefined;
  private candidate: string | undefined;
  private split: Split | undefined;
  private unit: string | undefined;
  readonly assignments: Assignments = { checked: 0, erased: 0 };

  constructor(
    private readonly checkpoint: TreeHead,
    private readonly manifest: RunProofs,
  ) {}

  /** Of the line that comes next. */
  get position(): number | undefined {
    return this.manifest.proofs[this.count]?.position;
  }

  take({ entry, leaf, content }: EventLine): void {
    const { run, proofs } = this.manifest;
    const proof = proofs[this.count];
    must(
      proof?.position === entry.position,
      `The event here says that it is ${entry.position}, which has no proof here.`,
    );
    must(entry.position > (proofs[this.count - 1]?.position ?? -1), 'The events are out of order.');
    const hashes = proof.hashes.map((hash) => Buffer.from(hash, 'base64'));
    must(
      verifyInclusion(leaf, entry.position, this.checkpoint, hashes),
      'The event or its inclusion proof was changed.',
    );
    must(entry.subject === `run/${run}` || BACKGROUND.includes(entry.type), `The event is no part of run ${run}.`);
    this.count++;

    if (entry.type === 'RunRequested' || entry.type === 'RunReported')
      [this.isRequested, this.unit] = [true, unitOf(entry, content)];
    if (entry.type === 'RevisionSaved') this.saved.add(nameOf(entry.data.agent, entry.data));
    if (entry.type === 'DraftForked') this.saved.add(nameOf(entry.data.agent, { ...entry.data, version: 1 }));
    if (entry.type === 'RevisionActivated' || entry.type === 'RevisionRolledBack')
      this.active = nameOf(entry.data.agent, entry.data);
    if (entry.type === 'RolloutStarted')
      [this.split, this.candidate] = [splitFrom(entry), nameOf(entry.data.agent, entry.data)];
    if (entry.type === 'RolloutAdvanced') advance(this.split, entry);
    if (entry.type !== 'RunStarted' && entry.type !== 'RunReported') return;
    const pinned = nameOf(entry.data.agent, entry.data);
    must(
      this.manifest.receipt || this.saved.has(pinned),
      'The configuration that the run is pinned to is not in the export.',
    );
    if ('rollout' in entry.data) {
      if (entry.type === 'RunReported') checkReported(this.assignments, this.split, entry, this.unit);
      else checkAssigned(this.assignments, this.split, entry.data, this.unit);
      if (this.candidate === pinned) return;
    }
    if (entry.type === 'RunReported')
      return must(
        this.active === pinned || this.candidate === pinned,
        'The export does not show that the reported revision was in production.',
      );
    must(
      entry.data.source === 'test' || this.active === pinned,
      'The run is not pinned to the revision last activated.',
    );
  }

  finish(): void {
    if (this.position !== undefined)
      throw new Fault('The export has a proof of this event, but not the event.', this.position);
    must(this.isRequested, `The export does not hold the request of run ${this.manifest.run}.`);
  }
}
