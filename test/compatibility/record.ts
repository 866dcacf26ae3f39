// `npm run fixture` writes this version's fixture. It runs under Jest, which loads the tests' servers from their source.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { VERSIONS } from '#libs/domain/events';
import { version } from '#libs/package/manifest';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/server.js';
import { FIXTURES, typesMissingFrom } from './fixtures.js';
import { HISTORY } from './history.js';
import { SHAPES, shapesOf } from './shapes.js';
import { Stage } from './stage.js';

const stage = new Stage();
afterAll(() => stage.close());

test(`records the fixture of ${version}`, async () => {
  const { server } = stage;
  await stage.open();
  for (const chapter of HISTORY) await chapter(stage);
  expect(typesMissingFrom(await server.events())).toEqual([]);

  const folder = join(FIXTURES, version);
  rmSync(folder, { recursive: true, force: true });
  const env = { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN };
  expect(await runCli(['export', '--out', join(folder, 'export')], { env })).toMatchObject({ code: 0 });
  await server.stop();
  for (const kept of ['key', 'logs']) cpSync(join(server.data, kept), join(folder, 'data', kept), { recursive: true });
  writeFileSync(join(SHAPES, `${version}.json`), `${JSON.stringify(shapesOf(VERSIONS), null, 2)}\n`);
}, 300_000);
