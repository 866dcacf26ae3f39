import { type Client, ProblemError } from '#libs/api/client';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { QUEUES } from './model.js';
import type { World } from './step.js';

export interface Question {
  name: keyof Client;
  input: object;
}

/** Every read that takes `asOf`, of everything that the model knows. A new route joins by itself. */
export function questions({ model, operators }: World): Question[] {
  const subjects = [
    {},
    { member: operators[0].name },
    ...QUEUES.map((queue) => ({ queue })),
    ...model.runs.map(({ id }) => ({ run: id })),
    ...model.agents.flatMap(({ name: agent, revisions }) => [
      { agent },
      ...revisions.slice(-3).flatMap(({ number: revision, versions }) => [
        { agent, revision },
        { agent, revision, version: versions.length },
      ]),
    ]),
  ];
  const fields = (shape: object = {}) => Object.keys(shape).sort().join();
  return Object.entries<Route>(routes).flatMap(([name, route]) =>
    subjects
      .filter((input) => route.query?.asOf && fields(input) === fields(route.params))
      .map((input) => ({ name: name as keyof Client, input })),
  );
}

export function answers({ admin }: World, asked: Question[], asOf?: number | string) {
  return Promise.all(
    asked.map(async ({ name, input }) => {
      const read = admin[name] as (input: object) => Promise<unknown>;
      const answer = await read({ ...input, asOf }).catch((error) => {
        if (error instanceof ProblemError && error.problem.status < 500) return error.problem;
        throw error;
      });
      return { name, input, answer };
    }),
  );
}
