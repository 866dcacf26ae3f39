export type Attributes = Record<string, unknown>;

/** A span of OpenTelemetry, with its attributes as plain JSON. */
export interface Span {
  spanId: string;
  parentSpanId?: string;
  name: string;
  /** In decimal digits. */
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  attributes: Attributes;
  /** Given only if its status is an error. It may be empty. */
  error?: string;
}

/** The first of these attributes that it has. */
export function attribute({ attributes }: Pick<Span, 'attributes'>, names: readonly string[]): unknown {
  for (const name of names) {
    const value = attributes[name];
    if (value !== undefined && value !== null && value !== '') return value;
  }
  return undefined;
}

export function textAttribute(span: Pick<Span, 'attributes'>, names: readonly string[]): string | undefined {
  const value = attribute(span, names);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** What is set through the environment arrives as text. */
export function countAttribute(span: Pick<Span, 'attributes'>, names: readonly string[]): number | undefined {
  const text = textAttribute(span, names);
  return text !== undefined && /^\d{1,12}$/.test(text) ? Number(text) : undefined;
}

/** Orders digits as numbers, which are too long for a double, and ids in some fixed way. */
export function compareDigits(one: string, other: string): number {
  return one.length - other.length || (one < other ? -1 : Number(one > other));
}

/** By start, and a parent before its children. The order in which spans arrived has no part in it. */
export function byStart(one: Span, other: Span): number {
  return (
    compareDigits(one.startTimeUnixNano, other.startTimeUnixNano) ||
    compareDigits(other.endTimeUnixNano, one.endTimeUnixNano) ||
    compareDigits(one.spanId, other.spanId)
  );
}
