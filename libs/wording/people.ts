import type { Description } from '#libs/api/routes/people';

/** Such as "Ann Lee <ann@example.com>". Empty if nothing is known, or it was erased. */
export function nameAndAddress(person: Description | undefined): string {
  return [person?.name, person?.email && `<${person.email}>`].filter(Boolean).join(' ');
}

/** The member stays in sight, since two people may have one name, and anybody may choose theirs. */
export function actorName(member: string, person: Description | undefined): string {
  const known = nameAndAddress(person);
  return known ? `${known} (${member})` : member;
}
