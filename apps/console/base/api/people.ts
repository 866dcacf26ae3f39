import type { Person } from '#libs/api/routes/people';
import { actorName } from '#libs/wording/people';
import { useAll } from './queries.js';
import { SINGLE_SIGN_ON, useMay } from './session.js';

export function usePeople(): Person[] {
  return useAll('listPeople', useMay('readRuns') && SINGLE_SIGN_ON !== undefined && {}).data ?? [];
}

/** Gives a member with the name and address of their person, if they have one. */
export function useNaming(): <Member extends string | null>(member: Member) => Member | string {
  const people = usePeople();
  return (member) =>
    member === null ? member : actorName(member, people.find((each) => each.member === member)?.person);
}
