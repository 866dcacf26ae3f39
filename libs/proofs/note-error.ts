/** A note, key or checkpoint that is malformed or not signed. The message quotes nothing from an unverified note. */
export class NoteError extends Error {
  override readonly name = 'NoteError';
}
