import { routes } from '#libs/api/routes';
import type { Blame } from '#libs/api/routes/audit/audit';
import type { Provenance } from '#libs/api/routes/revisions/revisions';
import { pacer } from '#libs/clock/pacing';
import { itemKey, itemsIn } from '#libs/configuration/items';
import { LIMITS } from '#libs/configuration/limits';
import type { Configuration } from '#libs/configuration/schema';
import { sees } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Seal, sealed } from '#libs/domain/kernel/sealed';
import { findRevision, findVersion, type Version } from '#libs/domain/revisions/state';
import { proposalsView } from '#projections/proposals/projection';
import { revisionsView } from '#projections/revisions/projection';
import { query, type QueryContext } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { reasonFor, type Writing, writingOf } from './blame-history.js';
import { keptLines, linesOf } from '#libs/configuration/line-origins';

type Origin = Omit<Blame['lines'][number], 'text'>;

interface Text {
  writing: Writing;
  lines: string[];
}

/** A line of the answer, and where it stands in the text in hand. */
interface Followed {
  line: number;
  at: number;
}

const LONGEST_DESCRIPTION = 200;

/** How a configuration is read as lines, and where each line of a later one stood in an earlier one. */
interface Reading {
  linesOf(config: Configuration): string[];
  kept(earlier: string[], later: string[]): Map<number, number>;
}

const INSTRUCTIONS: Reading = { linesOf: ({ instructions }) => linesOf(instructions), kept: keptLines };

/** An item that only moved keeps its author. */
const ITEMS: Reading = {
  linesOf: (config) => itemsIn(config).map(itemKey),
  kept(earlier, later) {
    const places = new Map(earlier.map((key, at) => [key, at]));
    return new Map(later.flatMap((key, at) => (places.has(key) ? [[at, places.get(key)!] as const] : [])));
  },
};

function opened({ workspace }: QueryContext, config: Seal): Promise<Configuration | null> {
  return workspace.content.open<Configuration | null>(sealed(config));
}

/** Follows lines back until they are in no earlier text. */
class Tracer {
  readonly origins: Origin[] = [];
  private readonly pace = pacer();

  constructor(
    private readonly context: QueryContext,
    private readonly agent: string,
    private readonly reading: Reading,
  ) {}

  /** `entry` is the agent's own save by which the lines came in, for as long as they are followed in another agent. */
  async trace(start: Text | undefined, followed: Followed[], entry: Version): Promise<void> {
    for (let text = start; text && followed.length > 0;) {
      const { writing } = text;
      const own = writing.save.agent === this.agent ? writing.save : entry;
      const parent = await this.compare(text, followed, writing.parent());
      if (parent.lacking.length > 0) {
        const source = await this.compare(text, parent.lacking, writing.source());
        await this.trace(source.text, source.kept, own);
        const origin = await this.originOf(writing, own, parent.uncertain || source.uncertain);
        for (const { line } of source.lacking) this.origins[line] = origin;
      }
      [text, followed] = [parent.text, parent.kept];
    }
  }

  /** Parts the lines by whether an earlier writing has them. One that was erased is stepped over. */
  private async compare(
    later: Text,
    followed: Followed[],
    earlier: Writing | undefined,
  ): Promise<{ text?: Text; kept: Followed[]; lacking: Followed[]; uncertain: boolean }> {
    let uncertain = false;
    for (let writing = earlier; writing; writing = writing.parent()) {
      await this.pace();
      if (writing.hash === later.writing.hash)
        return { text: { writing, lines: later.lines }, kept: followed, lacking: [], uncertain };
      const config = await opened(this.context, writing.config);
      uncertain ||= !config;
      if (!config) continue;
      const lines = this.reading.linesOf(config);
      const places = this.reading.kept(lines, later.lines);
      const kept = followed.filter(({ at }) => places.has(at)).map(({ line, at }) => ({ line, at: places.get(at)! }));
      return { text: { writing, lines }, kept, lacking: followed.filter(({ at }) => !places.has(at)), uncertain };
    }
    return { kept: [], lacking: followed, uncertain };
  }

  /** Of an agent that the caller does not see, it gives only who wrote the line and when. */
  private async originOf(
    { save, member, time, ...writing }: Writing,
    own: Version,
    uncertain: boolean,
  ): Promise<Origin> {
    const { workspace, views, caller } = this.context;
    const isSeen = sees(caller, save.agent);
    const { reason, commit } = await workspace.content.open<{ reason: string | null; commit: string | null }>({
      reason: isSeen ? writing.reason : reasonFor(views, own),
      commit: sealed((isSeen ? save : own).provenance, ({ commit }: Provenance) => commit),
    });
    return {
      revision: own.revision,
      version: own.version,
      member,
      time,
      description: reason?.slice(0, LONGEST_DESCRIPTION).toWellFormed() ?? null,
      commit,
      writtenIn: isSeen && save.agent !== this.agent ? { agent: save.agent, revision: save.revision } : null,
      proposal: isSeen ? (writing.proposal ?? null) : null,
      uncertain,
    };
  }
}

@Handlers()
export class BlameHandler {
  readonly getBlame = query(routes.getBlame, {
    permission: 'readAgents',
    views: [revisionsView, proposalsView],
    needsSource: 'it shows no lines of instructions. The list of revisions says who changed them',
    async answer(context, { agent, cursor, ...asked }) {
      const { views } = context;
      const [revision = asked.revision ?? findAgent(views, agent).activeRevision, version, first = 0] =
        cursor?.split('.').map(Number) ?? [];
      const latest = findVersion(views, findRevision(views, agent, revision), version);
      const config = await opened(context, latest.config);
      if (!config)
        throw new Refusal(
          'content-erased',
          `The configuration of revision ${revision} was erased, so it has no lines.`,
        );
      const writing = writingOf(views, [agent, revision, latest.version]);
      async function originsOf(reading: Reading, lines: string[], from: number, count: number): Promise<Origin[]> {
        const tracer = new Tracer(context, agent, reading);
        const followed = Array.from({ length: count }, (_, line) => ({ line, at: from + line }));
        await tracer.trace({ writing, lines }, followed, latest);
        return tracer.origins;
      }
      const [lines, items] = [linesOf(config.instructions), first === 0 ? itemsIn(config) : []];
      const end = first + LIMITS.blamedLines;
      const page = lines.slice(first, end);
      const ofLines = await originsOf(INSTRUCTIONS, lines, first, page.length);
      const ofItems = await originsOf(ITEMS, items.map(itemKey), 0, items.length);
      return {
        revision,
        lines: page.map((text, line) => ({ text, ...ofLines[line]! })),
        fields: items.map((item, at) => ({ ...item, ...ofItems[at]! })),
        next: end < lines.length ? `${revision}.${latest.version}.${end}` : null,
      };
    },
  });
}
