import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { Configuration } from '#libs/configuration/schema';
import type { Piece } from '#libs/domain/kernel/sealed';
import { withoutPrompts } from '#libs/transcripts/prompts';
import { RECEIPT_PIECES, type RunProofs } from '#libs/verify/export-format';

/** A shorter line of the instructions could stand in any conversation. */
const TELLING_LENGTH = 16;

/** Entries cannot be cut, so the others go whole: a save describes the source, and an erasure names other runs. */
const RELEASES = ['RevisionActivated', 'RolloutStarted', 'RolloutAdvanced'];

/** What a customer may have of the export of their run, and the word on the pieces that they should have and do not. */
export function asReceipt(run: string, all: LoggedEvent[]): { events: LoggedEvent[]; absent: RunProofs['receipt'] } {
  const isOwn = ({ entry }: LoggedEvent): boolean => entry.subject === `run/${run}`;
  const config = all.find(({ content }) => content.config)?.content.config?.value as Configuration | undefined;
  const isShown = ([name, { value }]: [string, Piece]): boolean => {
    // An answer may rightly repeat a line of the instructions, so only a prompt within it counts.
    const mayHoldSource = name === 'steps' || (['input', 'output'].includes(name) && withoutPrompts(value) !== value);
    return mayHoldSource ? !mayQuote(JSON.stringify(value), config) : RECEIPT_PIECES.includes(name);
  };
  const events = all.flatMap((event) => {
    const { entry, content } = event;
    if (isOwn(event)) return { entry, content: Object.fromEntries(Object.entries(content).filter(isShown)) };
    return RELEASES.includes(entry.type) ? { entry, content: {} } : [];
  });
  const erased = new Set(all.flatMap(({ entry }) => (entry.type === 'ContentErased' ? entry.data.seals : [])));
  const lacking = events.flatMap(({ entry, content }) =>
    RECEIPT_PIECES.flatMap((name) => (content[name] ? [] : (entry.seals[name] ?? []))),
  );
  return {
    events,
    absent: {
      erased: lacking.filter((seal) => erased.has(seal)),
      prompts: lacking.filter((seal) => !erased.has(seal)),
    },
  };
}

/** An application may report its prompt as a step. Where the source is hidden or erased, nobody can tell. */
function mayQuote(json: string, config: Configuration | undefined): boolean {
  if (!config) return true;
  return [config, ...(config.skills ?? [])]
    .flatMap(({ instructions }) => instructions.split(/\n|\{\{.*?\}\}/))
    .map((line) => line.trim())
    .some((line) => line.length >= TELLING_LENGTH && json.includes(JSON.stringify(line).slice(1, -1)));
}
