import { v5 as uuidFrom } from 'uuid';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import type { Naming, SentSpan } from '#libs/domain/traces/decisions';
import type { TracedSpan } from '#libs/otlp/spans';
import { METADATA } from '#libs/transcripts/spans/dialects';
import { attribute, countAttribute, textAttribute } from '#libs/transcripts/spans/span';

const own = (name: string): string[] => [`${METADATA}revline.${name}`, `revline.${name}`];
export const [AGENT, REVISION, POSITION, UNIT] = [own('agent'), own('revision'), own('position'), own('unit')];

/** The same on every node, and whoever knows the trace can work it out, to score the run. */
export function runOfTrace(traceId: string): string {
  return uuidFrom(`revline:trace:${traceId}`, uuidFrom.URL);
}

export function namingOf(span: TracedSpan): Naming | undefined {
  const [name, revision] = [textAttribute(span, AGENT), countAttribute(span, REVISION)];
  const agent = name === undefined ? undefined : Name.safeParse(name).data;
  return agent === undefined || revision === undefined ? undefined : { agent, revision };
}

function millisecondsOf(nanoseconds: string): number {
  return Number(nanoseconds.slice(0, -6));
}

/** From the first of their times to the last. A time that is missing arrives as 0. */
export function timesOf(spans: TracedSpan[], now: number): { startedAt: string; endedAt: string } {
  const times = spans.flatMap((span) => [span.startTimeUnixNano, span.endTimeUnixNano]).map(millisecondsOf);
  const known = times.filter((time) => time > 0).sort((one, other) => one - other);
  return { startedAt: new Date(known[0] ?? now).toISOString(), endedAt: new Date(known.at(-1) ?? now).toISOString() };
}

/** Near enough to the length of its JSON for a limit, and far quicker. */
function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 4 : 8;
  let size = 4;
  for (const key in value) size += key.length + sizeOf(value[key as never]);
  return size;
}

/** It is copied to each span of its resource, so it must be short. */
export function isInherited([name, value]: [string, unknown]): boolean {
  return /^revline\.(?:agent|revision|position|unit|tags)$/.test(name) && sizeOf(value) <= 2 * LIMITS.itemNameLength;
}

export function asSent(span: TracedSpan): SentSpan {
  const isMarked = attribute(span, ['revline.run']) !== undefined;
  return { id: span.spanId, naming: namingOf(span), isRoot: span.isRoot, isMarked, bytes: sizeOf(span), content: span };
}
