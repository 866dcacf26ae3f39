import type { EventLine } from './event-line.js';
import { must } from './fault.js';

/** Holds the person beside each entry to the sealed name and address of its actor. */
export class Names {
  private readonly described = new Map<string, Partial<EventLine['person']>>();

  check({ entry, content, person }: EventLine): void {
    if (entry.type === 'MemberDescribed')
      this.described.set(entry.data.member, (content.person as { value?: object } | undefined)?.value);
    if (!person) return;
    const { name = null, email = null } = this.described.get(entry.actor) ?? {};
    must(
      person.name === name && person.email === email,
      `Its person is not the one that the log records for ${entry.actor}.`,
    );
  }
}
