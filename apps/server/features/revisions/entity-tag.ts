export function entityTag({ number, version }: { number: number; version: number }): string {
  return `"${number}.${version}"`;
}

/** The version that an If-Match names. 0, which is never the latest, if it is no tag of this revision. */
export function versionIn(ifMatch: string, revision: number): number {
  const [, number = revision, version = 0] = /^(?:W\/)?"?(?:(\d+)\.)?(\d+)"?$/.exec(ifMatch) ?? [];
  return Number(number) === revision ? Number(version) : 0;
}
