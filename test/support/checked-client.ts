import { expect } from '@jest/globals';
import { type Client, ProblemError } from '#libs/api/client';
import { Problem } from '#libs/api/problem';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';

type Method = (...args: unknown[]) => Promise<unknown>;

/** A client that fails the test if an answer lacks a field of its route's schema, or has one too many. */
export function checked(client: Client): Client {
  const methods = Object.entries<Route>(routes).map(([name, route]) => [
    name,
    async (...args: unknown[]) => {
      const answer = await (client[name as keyof Client] as Method)(...args).catch((error) => {
        if (error instanceof ProblemError) Problem.parse(error.problem);
        throw error;
      });
      if (route.media === undefined) expect({ [name]: route.answer.parse(answer) }).toEqual({ [name]: answer });
      return answer;
    },
  ]);
  return Object.fromEntries(methods);
}
