import { type Client, isRefusal } from '#libs/api/client';
import { actorName } from '#libs/wording/people';
import { collect } from './lists.js';

/** Gives a member with the name and address of their person, if they have one. */
export type Naming = <Member extends string | null>(member: Member) => Member | string;

export async function namingOf(client: Client): Promise<Naming> {
  const people = await collect((page) => client.listPeople(page)).catch((error: unknown) => {
    if (isRefusal(error)) return [];
    throw error;
  });
  const known = new Map(people.map(({ member, person }) => [member, person]));
  return (member) => (member === null ? member : actorName(member, known.get(member)));
}
