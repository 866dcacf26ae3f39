import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Configuration } from '#libs/configuration/schema';
import { USER_KINDS } from '#libs/domain/audit/users';
import {
  asOf,
  Flag,
  Id,
  LongText,
  named,
  pageOf,
  paging,
  Position,
  RevisionNumber,
  ShortText,
  Timestamp,
  wholeNumber,
} from '../../fields.js';
import { route } from '../../route.js';

const TreeSize = wholeNumber(z.int().min(1));
const Ids = z.union([Id, z.array(Id).max(LIMITS.listItems)]);
const Proof = named('Proof', { hashes: z.array(z.string()).describe('In base64, from the leaves up.') });

const origin = {
  revision: z.int().describe('The revision that brought it in.'),
  version: z.int(),
  member: z.string().describe('Who wrote it, which may be before somebody else saved it there.'),
  time: Timestamp,
  description: z.string().nullable().describe('The reason given for it, cut to 200 characters.'),
  commit: z.string().nullable().describe('The git commit that the version came from.'),
  writtenIn: z
    .object({ agent: z.string(), revision: z.int() })
    .nullable()
    .describe('For what came from a staging copy, or into one.'),
  proposal: z.string().nullable().describe('The proposal in which it was written.'),
  uncertain: z.boolean().describe('The version before it was erased, and may have held it already.'),
};

export const Blame = named('Blame', {
  revision: z.int(),
  lines: z.array(z.object({ text: z.string(), ...origin })),
  fields: z
    .array(
      z.object({
        field: Configuration.keyof(),
        item: z.string().optional().describe("A name in the field, or a criterion's id."),
        value: z.unknown(),
        ...origin,
      }),
    )
    .describe('All but the instructions, on the first page.'),
  next: z.string().nullable().describe('The `cursor` for the rest, past 20,000 lines.'),
});
export type Blame = z.infer<typeof Blame>;

export const Finding = named('Finding', {
  position: z.int(),
  time: Timestamp,
  actor: z.string(),
  type: z.string(),
  subject: z.string(),
  pieces: z.array(z.string()).describe('The names of the pieces that hold the text.'),
  inEntry: z.boolean().describe('A name in the entry holds it. Entries cannot be erased.'),
});
export type Finding = z.infer<typeof Finding>;

export const Erasure = named('Erasure', {
  position: z.int().nullable().describe('Of its last ContentErased event. Null if nothing was left to erase.'),
  pieces: z.int(),
  sharedWith: z.array(z.int()).describe('The positions of other events that name one of the pieces, and lost it too.'),
  quotedBy: z
    .array(z.string())
    .describe('The proposals that began from a run which lost a piece. They may quote it, and are not erased with it.'),
  request: z.int().optional().describe('The position of its ErasureRequested. This and the rest come with a person.'),
  runs: z.int().optional().describe('How many runs it erased whole, with those made from them.'),
  inUse: z
    .array(z.object({ kind: z.enum(USER_KINDS), id: z.string() }))
    .optional()
    .describe('What still uses some of the content, which is erased when that ends.'),
  outOfReach: z.array(z.string()).optional().describe('Where copies may be that Revline cannot erase.'),
});
export type Erasure = z.infer<typeof Erasure>;

export const auditRoutes = {
  getBlame: route('GET /agents/{agent}/blame', {
    summary:
      'Say which revision and member brought in each line of the instructions, and each item of the other fields',
    description: [
      'An item, such as a tool or a criterion, belongs to whoever last added or changed it, wherever it moves in its list.',
      '',
      '| A line that | Belongs to |',
      '|---|---|',
      '| Was forked, was restored with a whole configuration, or changed only its line end | Whoever first saved it |',
      '| Came from a staging copy, or went into one | Its author in the other agent, with their description. A token that does not see that agent gets only their name and the time. |',
      '| Came from a proposal | The member whose round first held it, with their message |',
      '| Came from git | Its commit, and the member who pushed or imported it |',
      '| Moved | Whoever moved it, as in git |',
    ].join('\n'),
    query: {
      revision: RevisionNumber.optional().describe('The active revision by default.'),
      cursor: z
        .string()
        .regex(/^\d{1,9}\.\d{1,9}\.\d{1,9}$/, 'Expected the `next` of an earlier answer')
        .optional(),
      ...asOf,
    },
    answer: Blame,
  }),
  getCheckpoint: route('GET /checkpoint', {
    summary: 'Sign the size and root hash of the log, as a C2SP checkpoint',
    query: {
      witnessed: Flag.optional().describe(
        'The latest that a witness has cosigned, with its cosignatures, or else 404.',
      ),
    },
    answer: z.string(),
    media: 'text/plain',
  }),
  getVerifierKey: route('GET /verifier-key', {
    summary: 'Read the public key that checkpoints verify under',
    answer: z.string(),
    media: 'text/plain',
  }),
  getInclusionProof: route('GET /proofs/inclusion', {
    summary: 'Prove that an entry is in the tree of a size (RFC 6962)',
    query: { position: Position, size: TreeSize },
    answer: Proof,
  }),
  getConsistencyProof: route('GET /proofs/consistency', {
    summary: 'Prove that the tree of one size begins with the tree of another (RFC 6962)',
    query: { from: TreeSize, to: TreeSize },
    answer: Proof,
  }),
  getLeafHashes: route('GET /proofs/leaves', {
    summary: `Read the leaf hashes of the tree of a size, up to ${LIMITS.pageItems} from a position on`,
    query: { position: Position, size: TreeSize },
    answer: z.object({ hashes: z.array(z.string()).describe('In base64, by position.') }),
  }),
  searchContent: route('POST /search', {
    summary: 'Find each event whose content holds a text. It writes nothing. Page on until `next` is null',
    description: [
      "It searches all content, attached files included. The match is exact, but finds the text behind JSON's escapes, with either line end and Unicode normal form, and in UTF-8 or UTF-16LE files. It does not look inside base64, compressed or encrypted data, or across separate steps of a transcript.",
      '',
      'Space around the text is dropped, and the text is written nowhere. A page covers up to 20,000 events, and fewer where they are large, so it may be empty and still have a `next`.',
    ].join('\n'),
    body: { text: LongText.min(1), ignoreCase: z.boolean().optional(), ...paging },
    answer: pageOf(Finding),
  }),
  eraseContent: route('POST /erasures', {
    summary: 'Erase a user, a conversation, a text, or the content of some events, runs or proposals, for good',
    description: [
      'A request erases all that it names, or nothing, and is on record as a `ContentErased` event for each 10,000 pieces. Only an erasure by `text` reads the whole log. The proposals in `quotedBy` are not erased: name them in `proposal`, and name any revision that they made by its positions.',
      '',
      'An erasure of a `user` or a `conversation` goes on record first, and the work follows in commits of 250 runs. If the server stops, any node finishes it. The next start finishes any other kind.',
      '',
      'An erasure waits for a backup that is reading the log, though nothing else does. After 5 seconds the answer is 503 `erasure-unfinished`, which says whether the erasure is on record. If it is, the text is cleared when the backup ends. Send the request again to be sure.',
      '',
      '| Once you erase | Then |',
      '|---|---|',
      '| A configuration | It reads as null. The revision cannot be activated, approved, tested or forked as it is, and a rollback passes over it. |',
      '| A file | The same holds for its revisions, until the file is uploaded again. |',
      "| A run's input | It cannot be replayed. |",
      '| What a judge or the reviser reads | An unjudged run stays so. A verdict that is on its way is dropped, and a round that is under way fails and can be retried, since they may quote the text. |',
      "| A member's credential | Calls that need it are refused until a new one is set. |",
      "| A case's input | If it waits, it fails without a run. It cannot be reopened. |",
    ].join('\n'),
    slow: true,
    body: {
      user: ShortText.optional().describe('All that their runs hold, and what was made from those. It stands alone.'),
      conversation: ShortText.optional().describe('The same for a conversation.'),
      text: LongText.min(1).optional().describe('Every piece that holds it, as a search would find them.'),
      found: z
        .array(z.object({ position: z.int().min(0), pieces: z.array(Id) }))
        .optional()
        .describe('Exactly these pieces of these events, as a search lists them.'),
      positions: z.array(z.int().min(0)).max(LIMITS.listItems).optional(),
      run: Ids.optional(),
      proposal: Ids.optional().describe("Its rounds, and the reviser's transcripts."),
      pieces: z
        .array(Id)
        .max(LIMITS.listItems)
        .optional()
        .describe('Only the pieces with these names, such as "note". All by default.'),
      reason: LongText.regex(/\S/, 'Say why'),
    },
    answer: Erasure,
    status: 201,
  }),
};
