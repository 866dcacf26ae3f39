// `npm run test:openapi` runs Schemathesis against a scratch server. It runs under Jest, as `npm run fixture` does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { HISTORY } from '../../compatibility/history.js';
import { MINUTE, Stage } from '../../compatibility/stage.js';
import { ADMIN_TOKEN } from '../../support/server.js';

const stage = new Stage();
afterAll(() => stage.close());

/** Real names and ids for the parameters, without which most requests would end at a 404. */
async function knownValues() {
  const { admin } = stage.server;
  const agent = 'support';
  // Several of each, since some will be removed.
  const [trigger, schedule]: string[][] = [[], []];
  for (let count = 0; count < 8; count++) {
    await admin.forkRevision({ agent });
    trigger.push((await admin.createTrigger({ agent, kind: 'webhook' })).id);
    schedule.push((await admin.createSchedule({ agent, cron: '@daily' })).id);
  }
  const events = await stage.server.events();
  const logged = (name: string) => [name, [...new Set(events.flatMap(({ entry }) => entry.data[name] ?? []))]];
  return {
    ...Object.fromEntries(['run', 'proposal', 'approval', 'call', 'case', 'queue', 'file', 'connector'].map(logged)),
    revision: [1, 2, 3, 4, 5, 6],
    version: [1],
    agent: [agent],
    trigger,
    schedule,
    asOf: [0, 50, events.length - 1],
  };
}

function setting([name, values]: [string, unknown[]]) {
  const parameter = name === 'asOf' ? 'query.asOf' : `path.${name}`;
  return `dictionaries.${name}.values = ${JSON.stringify(values)}
parameters."${parameter}" = { dictionary = "${name}", probability = 0.9 }\n`;
}

test(
  'Schemathesis finds no fault',
  async () => {
    const { server } = stage;
    await stage.open();
    // The last chapter takes the connector away.
    for (const chapter of HISTORY.slice(0, -1)) await chapter(stage);
    const known = Object.entries<unknown[]>(await knownValues()).map(setting);
    const settings = join(server.data, 'schemathesis.toml');
    writeFileSync(settings, known.join('') + readFileSync('test/platform/openapi/schemathesis.toml', 'utf8'));

    // A claim waits on the server's clock.
    const ticking = setInterval(() => void server.clock.advance(5 * MINUTE), 500);
    const args = [
      '--config-file',
      settings,
      'run',
      `${server.url}/openapi.json`,
      '-H',
      `Authorization: Bearer ${ADMIN_TOKEN}`,
    ];
    const more = process.env.SCHEMATHESIS_ARGS?.split(' ') ?? [];
    const child = spawn('schemathesis', [...args, ...more], { cwd: server.data, stdio: 'inherit' });
    const [code] = await once(child, 'close').finally(() => clearInterval(ticking));
    expect(code).toBe(0);
  },
  30 * MINUTE,
);
