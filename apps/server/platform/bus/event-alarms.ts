import type { Event } from '#libs/domain/kernel/event';
import { agentOf } from '#projections/timeline/projection';
import type { TimelineFilter } from '#projections/timeline/search';
import type { Workspace } from '../workspaces/workspace.js';

/** The most telling first. */
const COLUMNS = ['subject', 'agent', 'actor', 'type'] as const;
const EVERY_EVENT = '';

/** The events that somebody waits for. */
export interface Interest {
  /** Any one of them is enough. */
  filters: TimelineFilter[];
  /** Whether the log has passed the end of what is followed with this event. */
  isEndedBy?: (event: Event) => boolean;
}

interface Alarm {
  interest: Interest;
  ring(position: number): void;
}

function cellOf(event: Event, column: keyof TimelineFilter): string | null {
  return column === 'agent' ? agentOf(event) : event[column];
}

function concerns({ filters, isEndedBy }: Interest, event: Event): boolean {
  const matches = (filter: TimelineFilter): boolean =>
    COLUMNS.every((column) => {
      const [match, cell] = [filter[column], cellOf(event, column)];
      return match === undefined || (typeof match === 'object' ? match.some((one) => one === cell) : match === cell);
    });
  return isEndedBy?.(event) === true || filters.some(matches);
}

function termsOf({ filters, isEndedBy }: Interest): string[] {
  if (isEndedBy) return [EVERY_EVENT];
  return filters.flatMap((filter) => {
    const { subject, type } = filter;
    if (typeof subject === 'string' && type) return [type].flat().map((each) => `subject ${subject} type ${each}`);
    const column = COLUMNS.find((each) => filter[each] !== undefined);
    return column ? [filter[column]].flat().map((cell) => `${column} ${cell}`) : EVERY_EVENT;
  });
}

/** Alarms are indexed by their filters, so an event costs nothing for those that it cannot concern. */
class EventAlarms {
  private readonly byTerm = new Map<string, Set<Alarm>>();
  private seenLength = 0;

  constructor(private readonly workspace: Workspace) {
    workspace.tail.length$.subscribe((length) => {
      const from = this.seenLength;
      this.seenLength = length;
      if (this.byTerm.size > 0) this.ringFor(from);
    });
  }

  /**
   * Rings once, with the first position past `after` that may be of interest, and at once if the log already holds it.
   * Returns a way to cancel it.
   */
  set(after: number, interest: Interest, ring: (position: number) => void): () => void {
    const missed = this.workspace.tail.keptFrom(after + 1);
    const due = missed ? missed.find(({ event }) => concerns(interest, event))?.event.position : after + 1;
    if (due !== undefined) ring(due);
    const terms = due === undefined ? termsOf(interest) : [];
    const cancel = (): void => {
      for (const term of terms) {
        const alarms = this.byTerm.get(term);
        if (alarms?.delete(alarm) && alarms.size === 0) this.byTerm.delete(term);
      }
    };
    const alarm: Alarm = {
      interest,
      ring(position) {
        cancel();
        ring(position);
      },
    };
    for (const term of terms) this.byTerm.set(term, (this.byTerm.get(term) ?? new Set<Alarm>()).add(alarm));
    return cancel;
  }

  private ringFor(from: number): void {
    const appended = this.workspace.tail.keptFrom(from);
    if (!appended) for (const alarms of this.byTerm.values()) for (const alarm of alarms) alarm.ring(from);
    for (const { event } of appended ?? []) {
      const terms = COLUMNS.map((column) => `${column} ${cellOf(event, column)}`);
      for (const term of [EVERY_EVENT, ...terms, `subject ${event.subject} type ${event.type}`]) {
        for (const alarm of this.byTerm.get(term) ?? [])
          if (concerns(alarm.interest, event)) alarm.ring(event.position);
      }
    }
  }
}

/**
 * Waits for an event of interest past a position, or until the timer rings. Gives the position up to which the log
 * holds nothing of interest, or undefined if the signal aborts or the workspace closes.
 */
export async function waitForEvent(
  workspace: Workspace,
  after: number,
  interest: Interest,
  signal: AbortSignal,
  setTimer?: (ring: () => void) => () => void,
): Promise<number | undefined> {
  const { tail, closing } = workspace;
  if (signal.aborted || closing.aborted) return undefined;
  let settle!: (passed: number | undefined) => void;
  const outcome = new Promise<number | undefined>((resolve) => (settle = resolve));
  const end = (): void => settle(undefined);
  const cancelAlarm = workspace.attachOnce(EventAlarms).set(after, interest, (position) => settle(position - 1));
  const cancelTimer = setTimer?.(() => settle(tail.length - 1));
  for (const each of [signal, closing]) each.addEventListener('abort', end);
  return outcome.finally(() => {
    cancelAlarm();
    cancelTimer?.();
    for (const each of [signal, closing]) each.removeEventListener('abort', end);
  });
}
