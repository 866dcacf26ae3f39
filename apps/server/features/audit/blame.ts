import { routes } from '#libs/api/routes';
import type { Blame } from '#libs/api/routes/audit/audit';
import type { Provenance } from '#libs/api/routes/revisions/revisions';
import { pacer } from '#libs/clock/pacing';
import { itemKey, itemsIn } from '#libs/configuration/items';
import { LIMITS } from '#libs/configuration/limits';
import { earlierPlaces, linesOf } from '#libs/configuration/line-origins';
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

type Origin = Omit<Blame['lines'][number], 'text'>;

/** A configuration, read as lines and as items when they are first wanted. */
class Text {
  private split?: string[];
  private listed?: string[];

  constructor(
    readonly writing: Writing,
    readonly config: Configuration,
  ) {}

  get lines(): string[] {
    return (this.split ??= linesOf(this.config.instructions));
  }

  get itemKeys(): string[] {
    return (this.listed ??= itemsIn(this.config).map(itemKey));
  }
}

/** Where each line or item of a later text stood in an earlier one. */
type Places = (at: number) => number | undefined;
const UNMOVED: Places = (at) => at;

const withoutInstructions = ({ config }: Text): string => JSON.stringify({ ...config, instructions: undefined });

const PLACES = {
  lines: (earlier: Text, later: Text): Places =>
    earlier.config.instructions === later.config.instructions ? UNMOVED : earlierPlaces(earlier.lines, later.lines),
  /** An item that only moved keeps its author. */
  fields(earlier: Text, later: Text): Places {
    if (withoutInstructions(earlier) === withoutInstructions(later)) return UNMOVED;
    const places = new Map(earlier.itemKeys.map((key, at) => [key, at]));
    return (at) => places.get(later.itemKeys[at]!);
  },
};
type Part = keyof typeof PLACES;

/** A line or an item of the answer, and where it stands in the text in hand. */
interface Followed {
  part: Part;
  index: number;
  at: number;
}

const LONGEST_DESCRIPTION = 200;

function opened({ workspace }: QueryContext, config: Seal): Promise<Configuration | null> {
  return workspace.content.open<Configuration | null>(sealed(config));
}

/** Follows lines and items back until they are in no earlier text. */
class Tracer {
  readonly origins: Record<Part, Origin[]> = { lines: [], fields: [] };
  private readonly pace = pacer();

  constructor(
    private readonly context: QueryContext,
    private readonly agent: string,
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
        for (const { part, index } of source.lacking) this.origins[part][index] = origin;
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
        return { text: new Text(writing, later.config), kept: followed, lacking: [], uncertain };
      const config = await opened(this.context, writing.config);
      uncertain ||= !config;
      if (!config) continue;
      const text = new Text(writing, config);
      const places: Partial<Record<Part, Places>> = {};
      const [kept, lacking]: [Followed[], Followed[]] = [[], []];
      for (const each of followed) {
        const { part, index } = each;
        const at = (places[part] ??= PLACES[part](text, later))(each.at);
        if (at === undefined) lacking.push(each);
        else kept.push({ part, index, at });
      }
      return { text, kept, lacking, uncertain };
    }
    return { kept: [], lacking: followed, uncertain };
  }

  /** Of an agent that the caller does not see, it gives only who wrote the line and when. */
  private async originOf(writing: Writing, own: Version, uncertain: boolean): Promise<Origin> {
    const { workspace, views, caller } = this.context;
    const { save, member, time } = writing;
    const isSeen = sees(caller, save.agent);
    const { reason, commit } = await workspace.content.open<{ reason: string | null; commit: string | null }>({
      reason: isSeen ? writing.reason() : reasonFor(views, own),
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
      const start = new Text(writingOf(views, [agent, revision, latest.version]), config);
      const [{ lines }, items] = [start, first === 0 ? itemsIn(config) : []];
      const end = first + LIMITS.blamedLines;
      const page = lines.slice(first, end);
      const tracer = new Tracer(context, agent);
      const followed = [
        ...page.map((_, index): Followed => ({ part: 'lines', index, at: first + index })),
        ...items.map((_, index): Followed => ({ part: 'fields', index, at: index })),
      ];
      await tracer.trace(start, followed, latest);
      return {
        revision,
        lines: page.map((text, index) => ({ text, ...tracer.origins.lines[index]! })),
        fields: items.map((item, index) => ({ ...item, ...tracer.origins.fields[index]! })),
        next: end < lines.length ? `${revision}.${latest.version}.${end}` : null,
      };
    },
  });
}
