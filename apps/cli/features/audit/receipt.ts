import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { Configuration } from '#libs/configuration/schema';
import { RECEIPT_PIECES } from '#libs/verify/export-format';

/** A shorter line of the instructions could stand in any conversation. */
const TELLING_LENGTH = 16;

/** Entries cannot be cut, so the others go whole: a save describes the source, and an erasure names other runs. */
const RELEASES = ['RevisionActivated', 'RolloutStarted', 'RolloutAdvanced'];

/** What a customer may have of the export of their run. */
export function asReceipt(run: string, events: LoggedEvent[]): LoggedEvent[] {
  const isOwn = ({ entry }: LoggedEvent): boolean => entry.subject === `run/${run}`;
  const config = events.find(({ content }) => content.config)?.content.config?.value as Configuration | undefined;
  const isShown = ([name, piece]: [string, unknown]): boolean =>
    RECEIPT_PIECES.includes(name) || (name === 'steps' && !mayQuote(JSON.stringify(piece), config));
  return events.flatMap((event) => {
    const { entry, content } = event;
    if (isOwn(event)) return { entry, content: Object.fromEntries(Object.entries(content).filter(isShown)) };
    return RELEASES.includes(entry.type) ? { entry, content: {} } : [];
  });
}

/** The seals of the pieces that a receipt would hold, had they not been erased. */
export function erasedIn(receipt: LoggedEvent[]): string[] {
  return receipt.flatMap(({ entry, content }) =>
    RECEIPT_PIECES.flatMap((name) => (content[name] ? [] : (entry.seals[name] ?? []))),
  );
}

/** An application may report its prompt as a step. Where the source is hidden or erased, nobody can tell. */
function mayQuote(json: string, config: Configuration | undefined): boolean {
  if (!config) return true;
  return [config, ...(config.skills ?? [])]
    .flatMap(({ instructions }) => instructions.split(/\n|\{\{.*?\}\}/))
    .map((line) => line.trim())
    .some((line) => line.length >= TELLING_LENGTH && json.includes(JSON.stringify(line).slice(1, -1)));
}
