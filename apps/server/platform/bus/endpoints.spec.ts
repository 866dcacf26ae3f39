import { expect, test } from '@jest/globals';
import { routes } from '#libs/api/routes';
import { QueryEndpoint } from './endpoint.js';
import { Endpoints } from './endpoints.js';

const all = Object.values(routes).map((route) => new QueryEndpoint(route, {} as never));
const startWith = (found: object[]) => () =>
  new Endpoints({ all: (kind: unknown) => (kind === QueryEndpoint ? found : []) } as never).onModuleInit();

test('the server does not start while a route has no handler, or two', () => {
  const rollBack = all.find(({ route }) => route === routes.rollBack)!;
  expect(startWith(all)).not.toThrow();
  expect(startWith(all.filter((each) => each !== rollBack))).toThrow('rollBack needs exactly one handler');
  expect(startWith([...all, rollBack])).toThrow('rollBack needs exactly one handler');
});
