import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'revline-test-')));
const [config, folder] = [join(scratch, 'revline.json'), join(scratch, 'files')];
const program = resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
mkdirSync(folder);
writeFileSync(join(folder, 'brief.txt'), 'A real file');
writeFileSync(
  config,
  JSON.stringify({ connectors: { fs: { command: 'node', args: [program, 'files'], trustHints: true } } }),
);
afterAll(() => rmSync(scratch, { recursive: true }));

const server = useServer({ config });
const agent = 'scribe';

test("a third party's server is read in dry run, written live, and left alone from the return to dry run on", async () => {
  const { admin } = server;
  const start = async () => {
    const run = await HeldRun.of(admin.requestRun({ agent, claim: true }));
    // From here on the client holds each result to its tool's output schema, if it was given one.
    await run.mcp.listTools();
    return run;
  };
  const write = (run: HeldRun, name: string) => run.call('fs.write_file', { path: join(folder, name), content: name });
  const read = (run: HeldRun) => run.call('fs.read_text_file', { path: join(folder, 'brief.txt') });
  await admin.createAgent({
    name: agent,
    config: { instructions: 'Copy.', tools: ['fs.read_text_file', 'fs.write_file'] },
  });

  const dry = await start();
  expect(await read(dry)).toMatchObject({ status: 'succeeded', text: 'A real file' });
  expect(await write(dry, 'dry.txt')).toMatchObject({ status: 'simulated', isError: false });
  expect(readdirSync(folder)).toEqual(['brief.txt']);

  await admin.acknowledgeTools({ agent, tools: ['fs.write_file'] });
  await admin.promoteAgent({ agent });
  const live = await start();
  expect(await write(live, 'live.txt')).toMatchObject({ status: 'succeeded' });
  expect(readFileSync(join(folder, 'live.txt'), 'utf8')).toBe('live.txt');

  await admin.returnToDryRun({ agent });
  expect(await write(live, 'late.txt')).toMatchObject({ status: 'simulated' });
  expect(await read(live)).toMatchObject({ text: 'A real file' });
  expect(readdirSync(folder).sort()).toEqual(['brief.txt', 'live.txt']);
  expect((await admin.listWrites()).items).toMatchObject([{ arguments: { content: 'live.txt' } }]);
});
