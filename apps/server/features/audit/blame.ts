import { routes } from '#libs/api/routes';
import type { Blame } from '#libs/api/routes/audit/audit';
import type { Provenance } from '#libs/api/routes/revisions/revisions';
import { pacer } from '#libs/clock/pacing';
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

async function instructionsOf({ workspace }: QueryContext, config: Seal): Promise<string[] | undefined> {
  const text = await workspace.content.open<string | null>(
    sealed(config, ({ instructions }: Configuration) => instructions),
  );
  return text === null ? undefined : linesOf(text);
}

/** Follows lines back until they are in no earlier text. */
class Tracer {
  readonly origins: Origin[] = [];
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
      const lines = await instructionsOf(this.context, writing.config);
      uncertain ||= !lines;
      if (!lines) continue;
      const places = keptLines(lines, later.lines);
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
      const lines = await instructionsOf(context, latest.config);
      if (!lines)
        throw new Refusal(
          'content-erased',
          `The configuration of revision ${revision} was erased, so it has no lines.`,
        );
      const end = first + LIMITS.blamedLines;
      const page = lines.slice(first, end);
      const tracer = new Tracer(context, agent);
      const followed = page.map((_, line) => ({ line, at: first + line }));
      await tracer.trace({ writing: writingOf(views, [agent, revision, latest.version]), lines }, followed, latest);
      return {
        revision,
        lines: page.map((text, line) => ({ text, ...tracer.origins[line]! })),
        next: end < lines.length ? `${revision}.${latest.version}.${end}` : null,
      };
    },
  });
}
