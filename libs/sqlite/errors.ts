/** Not by `instanceof`: the driver throws the class of whichever copy of it a process loaded first. */
export function sqliteCode(error: unknown): string | undefined {
  const { name, code } = (error ?? {}) as { name?: string; code?: string };
  return name === 'SqliteError' ? code : undefined;
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(sqliteCode(error) ?? '');
}

/** The disk is full, or refused a read or a write. The file is whole, and the same work may succeed later. */
export function isDiskFault(error: unknown): boolean {
  return /^SQLITE_(FULL|IOERR|CANTOPEN)/.test(sqliteCode(error) ?? '');
}
