import type * as api from '#libs/api/routes/people';
import { type Description, people, type Person, personOf } from '#libs/domain/access/people';
import { type Sealable, Sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';

export function presentDescription({ description }: Person): Sealable<api.Description> {
  if (!description) return { name: null, email: null };
  return new Sealed([description], ([piece]) => {
    const { name = null, email = null } = (piece?.value ?? {}) as Description;
    return { name, email };
  });
}

export function presentPerson(state: RecordReader, person: Person): Sealable<api.Person> {
  const isBack = person.readmitted ?? personOf(state, person.identity)?.member !== person.member;
  return {
    member: person.member,
    person: presentDescription(person),
    fallbackRole: person.fallbackRole ?? null,
    status: !person.removed ? 'member' : isBack ? 'readmitted' : 'removed',
  };
}

/** To be spread beside a member's name. It is empty for one who is not bound. */
export function described(state: RecordReader, member: string): { person?: Sealable<api.Description> } {
  const person = state.get(people, [member]);
  return person ? { person: presentDescription(person) } : {};
}

export function peopleAmong(state: RecordReader, members: string[]): Sealable<api.Person>[] {
  const bound = [...new Set(members)].flatMap((member) => state.get(people, [member]) ?? []);
  return bound.map((person) => presentPerson(state, person));
}
