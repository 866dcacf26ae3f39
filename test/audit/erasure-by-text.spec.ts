import { expect, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const text = 'sk-live-4711-hunter2';
const reason = 'A pasted key';
const clean = { instructions: 'Pay.' };
const revline = (args: string[], stdin?: string, token = ADMIN_TOKEN) =>
  runCli(args, { env: { REVLINE_URL: server.url, REVLINE_TOKEN: token }, stdin });

test.each([1, 12])('the command that a search prints erases only what holds the text, in %i drafts', async (drafts) => {
  const { token } = await server.admin.createWorkspace({ name: 'acme' });
  const acme = server.clientFor(token, 'acme');
  await acme.createAgent({ name: agent, config: clean });
  await acme.forkRevision({ agent, config: { instructions: 'Pay less.' }, activate: true });
  for (let draft = 0; draft < drafts; draft++)
    await acme.forkRevision({ agent, from: 1, description: text, config: { instructions: text } });

  const { stdout } = await revline(['search', '--workspace', 'acme'], text, token);
  const command = /Next: revline (.*)/.exec(stdout)![1];
  expect(command).not.toContain(text);
  expect(await revline(command.split(' '), '', token)).toMatchObject({ code: 0 });
  expect((await server.everyByte()).includes(text)).toBe(false);
  expect(await acme.rollBack({ agent })).toMatchObject({ number: 1, config: clean });
});

test('one request erases a text from more pieces than one event lists, and a repeat finds none', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: clean });
  for (let draft = 0; draft < 5; draft++) await admin.forkRevision({ agent, description: `${text} ${draft}` });
  expect((await refusal(admin.eraseContent({ text, reason: `It was ${text}` }))).detail).toContain('must not hold');
  const { erasedPieces } = LIMITS;
  Object.assign(LIMITS, { erasedPieces: 2 });
  const appended = server.appended(() => admin.eraseContent({ text, reason }));
  expect(await appended.finally(() => Object.assign(LIMITS, { erasedPieces }))).toHaveLength(3);
  expect((await server.everyByte()).includes(text)).toBe(false);
  expect(await admin.eraseContent({ text, reason })).toMatchObject({ position: null, pieces: 0 });
});

test('it reaches hidden source, but tells nothing of source that is in use', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: { instructions: text } });
  await server.restart({ hideAgentSource: true });
  expect(await admin.eraseContent({ text, reason })).toMatchObject({ pieces: 0 });
  await admin.forkRevision({ agent, config: clean, activate: true });
  expect((await revline(['erase', '--text', '--reason', reason], `${text}\n`)).stdout).toContain('Erased 1 piece');
  expect((await server.everyByte()).includes(text)).toBe(false);
});

test('every run that is named counts, and a piece that an event lacks erases nothing', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: clean });
  const flags = [];
  for (const input of [text, text])
    flags.push('--run', (await admin.interruptRun({ run: (await admin.requestRun({ agent, input })).id })).id);
  expect((await revline(['erase', '0:note', ...flags, '--reason', reason])).stderr).toContain('no piece "note"');
  expect((await revline(['erase', ...flags, '--reason', reason])).stdout).toContain('Erased 2 pieces');
});
