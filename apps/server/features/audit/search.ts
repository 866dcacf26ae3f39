import { routes } from '#libs/api/routes';
import type { Finding } from '#libs/api/routes/audit/audit';
import { pacer } from '#libs/clock/pacing';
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

export type Pieces = (Piece | undefined)[];

/** A file's chunks are in the order of its bytes. */
function pieceNames({ type, seals }: Event): string[] {
  return Object.keys(seals).map((name, index) => (type === 'FileStored' ? `chunk${index}` : name));
}

function sealedPieces(entry: Event): Sealed<Pieces> {
  const seals = entry.seals as Record<string, Seal>;
  return new Sealed(
    pieceNames(entry).map((name) => seals[name]!),
    (pieces) => pieces,
  );
}

async function piecesHolding(finder: TextFinder, entry: Event, pieces: Pieces): Promise<string[]> {
  const names = pieceNames(entry);
  if (entry.type !== 'FileStored')
    return names.filter((_, index) => pieces[index] && finder.isInValue(pieces[index].value));
  // A copy may cross from one chunk into the next, so a file is searched, and named, as a whole.
  const chunks = pieces.map((chunk) => Buffer.from((chunk?.value as string | undefined) ?? '', 'base64'));
  return (await finder.isInFile(Buffer.concat(chunks))) ? names : [];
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
  open: (sealed: Sealed<Pieces>[]) => Promise<Pieces[]>,
): Promise<string[][]> {
  const found: string[][] = [];
  const pace = pacer();
  for (let next = 0; next < entries.length;) {
    const sealed: Sealed<Pieces>[] = [];
    for (let pieces = 0; next < entries.length && pieces < PIECES_AT_ONCE; next++) {
      const own = sealedPieces(entries[next]!);
      sealed.push(own);
      pieces += own.seals.length;
    }
    for (const pieces of await open(sealed)) {
      await pace();
      found.push(await piecesHolding(finder, entries[found.length]!, pieces));
    }
  }
  return found;
}

async function findings(content: ContentReader, finder: TextFinder, entries: Event[]): Promise<Finding[]> {
  return (await searchPieces(finder, entries, (sealed) => content.open<Pieces[]>(sealed))).flatMap((pieces, index) => {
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
