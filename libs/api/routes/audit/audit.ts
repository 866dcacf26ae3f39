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
    query: { witnessed: Flag.optional().describe('The latest that a witness has cosigned, with its cosignatures.') },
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
    body: { text: LongText.min(1), ignoreCase: z.boolean().optional(), ...paging },
    answer: pageOf(Finding),
  }),
  eraseContent: route('POST /erasures', {
    summary: 'Erase a user, a conversation, a text, or the content of some events, runs or proposals, for good',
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
