import type { Context } from '#libs/domain/kernel/decision';
import { type Seal, Sealed } from '#libs/domain/kernel/sealed';
import { Undecided } from '#libs/writer/refusals';
import type { ContentReader } from '../content/content-reader.js';

export class Unopened extends Undecided {
  constructor(readonly seals: Seal[]) {
    super('The decision needs content that is not at hand');
  }
}

/** Gives one command's decision the text that only its turn shows it to need, such as that of the run which a claim gets. */
export class Opener {
  private fetched?: Map<Seal, unknown>;

  constructor(private readonly content: ContentReader) {}

  readonly open: Context['open'] = (seal, others) => {
    if (this.fetched?.has(seal)) return this.fetched.get(seal);
    const piece = this.content.peek(seal);
    if (!piece) throw new Unopened([seal, ...(others?.() ?? [])]);
    return piece.value;
  };

  async fetch({ seals }: Unopened): Promise<void> {
    const values = new Sealed(seals, (pieces) => new Map(seals.map((seal, at) => [seal, pieces[at]?.value])));
    this.fetched = new Map([...(this.fetched ?? []), ...(await this.content.openWhole<Map<Seal, unknown>>(values))]);
  }
}
