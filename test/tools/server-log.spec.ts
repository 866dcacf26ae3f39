import { afterEach, expect, jest, test } from '@jest/globals';
import { errorSerializer } from '#libs/redaction/logged-error';
import { CRM_PROGRAM, useCrm } from '../support/crm.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';

const SECRET = 'k3J9x0Qm7Zp2Lw8R';
const crm = useCrm({ args: [CRM_PROGRAM, 'stdio', SECRET] });
const server = useServer({ config: crm.config });

afterEach(() => void jest.restoreAllMocks());

/** Its connector writes its own arguments and the call's to standard error, a thousand times. */
async function logOfEchoes(logLevel: string) {
  const lines: string[] = [];
  jest.spyOn(process.stderr, 'write').mockImplementation((line) => lines.push(String(line)) > 0);
  await server.restart({ logLevel });
  await server.admin.createAgent({ name: 'desk', config: { instructions: 'Help.', tools: ['crm.find_customer'] } });
  const run = await HeldRun.of(server.admin.requestRun({ agent: 'desk', claim: true }));
  const { text } = await run.call('crm.find_customer', { behave: 'echo', card: '4111-1111' });
  expect(text).toContain('stdio [redacted]');
  await eventually(() => lines.some((line) => line.includes('standard error')));
  await server.stop();
  return lines.filter((line) => line.includes('"connector"'));
}

test('by default the log says that a connector wrote to its standard error, and none of what', async () => {
  expect(await logOfEchoes('info')).toEqual([expect.not.stringContaining('4111')]);
});

test('debug shows a hundred lines a minute, short and without secrets', async () => {
  const lines = await logOfEchoes('debug');
  expect(lines).toHaveLength(102);
  expect(lines[1]).toContain('too long to show');
  expect(lines[2]).toMatch(/stdio \[redacted\].*4111/);
});

test('of an error the log keeps what went wrong and where, and nothing that it quotes or carries', () => {
  const unparsed = (() => {
    try {
      return JSON.parse('card 4111');
    } catch (error) {
      return error;
    }
  })();
  const failed = Object.assign(new Error(`no use for ${SECRET}`, { cause: unparsed }), { code: 'E_X', row: '4111' });
  const logged = errorSerializer([SECRET])(failed);
  const stack = expect.stringContaining('server-log.spec.ts');
  expect(logged).toMatchObject({
    message: 'no use for [redacted]',
    code: 'E_X',
    stack,
    cause: { type: 'SyntaxError' },
  });
  expect(JSON.stringify(logged)).not.toMatch(new RegExp(`4111|${SECRET}`));
});
