const KiB = 1024;
const MiB = 1024 * KiB;

/** Every size that Revline refuses to go past. docs/limits.md lists them for users. */
export const LIMITS = {
  valueBytes: 512 * KiB,
  valueDepth: 64,
  listItems: 1000,
  itemNameLength: 256,
  nameLength: 128,
  fileBytes: 10 * MiB,
  toolReplyBytes: 4 * MiB,
  modelReplyBytes: 8 * MiB,
  openApprovals: 100,
  shortestSecret: 6,
  longestSecret: 8 * KiB,
  bodyBytes: 2 * MiB,
  namedFaults: 5000,
  pageItems: 1000,
  defaultPageItems: 100,
  pageBytes: 8 * MiB,
  checkSeconds: 2,
  judgedTranscriptBytes: 2 * MiB,
  postmortemChanges: 200,
  proposalRounds: 50,
  reviserSteps: 60,
  reviserTokens: 1_000_000,
  erasedPieces: 10_000,
  waitSeconds: 300,
  waitingCommands: 10_000,
  waitingBytes: 256 * MiB,
  stalledReaders: 100,
  stalledBytes: 64 * MiB,
} as const;
