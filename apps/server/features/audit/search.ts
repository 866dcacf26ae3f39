import { routes } from '#libs/api/routes';
import type { Finding } from '#libs/api/routes/audit/audit';
import type { Event } from '#libs/domain/kernel/event';
import { type Piece, type Seal, Sealed } from '#libs/domain/kernel/sealed';
import { decodeEntry } from '#libs/event-log/format';
import { scanLog } from '#libs/event-log/scan';
import { pageSize } from '#libs/projection-runner/page';
import { query } from '../../platform/bus/endpoint.js';
import type { ContentReader } from '../../platform/content/content-reader.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { TextFinder } from './text-finder.js';

/** They keep one request short, however long the log and however large its pieces. */
const [POSITIONS_A_PAGE, CHARACTERS_A_PAGE] = [20_000, 16 * 2 ** 20];
/** A page can end after each batch. */
const ENTRIES_AT_ONCE = 100;
/** A piece is at most 2 MiB, so this bounds the text in memory. */
const PIECES_AT_ONCE = 32;

/** The names of an entry's pieces that hold the text. */
export type Holding = string[] | Promise<string[]>;

/** A copy may cross from one chunk into the next, so a file is searched, and named, as a whole. */
function inFile(finder: TextFinder, { seals }: Event<'FileStored'>): Sealed<Holding> {
  const names = Object.keys(seals).map((_, index) => `chunk${index}`);
  const bytesOf = (chunk: Piece | undefined): Buffer =>
    Buffer.from((chunk?.value as string | undefined) ?? '', 'base64');
  return new Sealed(
    names.map((name) => seals[name]!),
    async (chunks) => ((await finder.isInFile(Buffer.concat(chunks.map(bytesOf)))) ? names : []),
  );
}

function piecesHolding(finder: TextFinder, entry: Event): Sealed<Holding> {
  if (entry.type === 'FileStored') return inFile(finder, entry);
  const seals = entry.seals as Record<string, Seal>;
  return new Sealed(Object.values(seals), (pieces) =>
    Object.keys(seals).filter((_, index) => pieces[index] && finder.isInValue(pieces[index].value)),
  );
}

/** Names that people choose are the only text of an entry. Its keys, numbers and hashes are no copy of anything. */
function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return /^[0-9a-f]{64}$/.test(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(namesIn) : [];
}

/** For each entry, the names of its pieces that hold the text. */
export async function searchPieces(
  finder: TextFinder,
  entries: Event[],
  open: (sealed: Sealed<Holding>[]) => Promise<Holding[]>,
): Promise<string[][]> {
  const found: string[][] = [];
  for (let next = 0; next < entries.length;) {
    const sealed: Sealed<Holding>[] = [];
    for (let pieces = 0; next < entries.length && pieces < PIECES_AT_ONCE; next++) {
      const holding = piecesHolding(finder, entries[next]!);
      sealed.push(holding);
      pieces += holding.seals.length;
    }
    found.push(...(await Promise.all((await open(sealed)).map(async (holding) => holding))));
  }
  return found;
}

async function findings(content: ContentReader, finder: TextFinder, entries: Event[]): Promise<Finding[]> {
  return (await searchPieces(finder, entries, (sealed) => content.open<Holding[]>(sealed))).flatMap((pieces, index) => {
    const { position, time, actor, type, subject, data } = entries[index]!;
    const inEntry = namesIn(data).some((name) => finder.isInText(name));
    return pieces.length > 0 || inEntry ? { position, time, actor, type, subject, pieces, inEntry } : [];
  });
}

/** A query in the form of a POST: the text is in no address, and no entry is made, whatever key comes with it. */
@Handlers()
export class SearchHandler {
  readonly searchContent = query(routes.searchContent, {
    permission: 'administer',
    views: [],
    async answer({ workspace, views: { position: head } }, { text, ignoreCase, ...paging }) {
      const finder = new TextFinder(text, ignoreCase);
      const limit = pageSize(paging);
      const from = Number(paging.cursor ?? -1) + 1;
      const to = Math.min(from + POSITIONS_A_PAGE, head + 1);
      const items: Finding[] = [];
      let reached = from;
      for await (const texts of scanLog(workspace.log, from, to, ENTRIES_AT_ONCE)) {
        const entries = texts.map((entry) => decodeEntry(entry).event);
        items.push(...(await findings(workspace.content, finder, entries)));
        if (items.length > limit) return { items: items.slice(0, limit), next: String(items[limit - 1]?.position) };
        reached += entries.length;
        if (finder.searchedLength > CHARACTERS_A_PAGE) break;
      }
      return { items, next: reached > head ? null : String(reached - 1) };
    },
  });
}
