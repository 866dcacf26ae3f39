import type { Route } from '#libs/api/route';
import { Edits, Revision, SwitchedRevision } from '#libs/api/routes/revisions/revisions';
import { Schedule } from '#libs/api/routes/scheduling/schedules';
import { Trigger } from '#libs/api/routes/scheduling/triggers';

export function entityTagOf({ answer: shape }: Route, answer: unknown): string | undefined {
  if (shape === Revision || shape === SwitchedRevision) return `"${tagOfRevision(answer as Revision)}"`;
  if (shape === Edits) return `"${(answer as Edits).tag}"`;
  return shape === Schedule || shape === Trigger ? `"${(answer as Schedule | Trigger).version}"` : undefined;
}

/** The version of a schedule or a trigger that an If-Match names. 0, which is never the latest, if it is no such tag. */
export function versionRead(ifMatch: string | undefined): number | undefined {
  return ifMatch === undefined ? undefined : Number(/^(?:W\/)?"?(\d+)"?$/.exec(ifMatch)?.[1] ?? 0);
}

export function tagOfRevision({ number, version }: { number: number; version: number }): string {
  return `${number}.${version}`;
}

/** The version that an If-Match names. 0, which is never the latest, if it is no tag of this revision. */
export function versionIn(ifMatch: string, revision: number): number {
  const [, number = revision, version = 0] = /^(?:W\/)?"?(?:(\d+)\.)?(\d+)"?$/.exec(ifMatch) ?? [];
  return Number(number) === revision ? Number(version) : 0;
}

/** Whether an If-None-Match names this tag. A proxy that compresses may have marked it as weak. */
export function isAmong(tag: string, ifNoneMatch: string | undefined): boolean {
  return ifNoneMatch?.split(',').some((each) => [tag, '*'].includes(tagIn(each.trim())!)) ?? false;
}

/** A tag may come bare, or as an ETag. */
export function tagIn(ifMatch: string | undefined): string | undefined {
  return ifMatch?.replace(/^(?:W\/)?"(.*)"$/, '$1');
}
