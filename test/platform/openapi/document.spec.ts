import { describe, expect, test } from '@jest/globals';
import { RE2JS } from 're2js';
import { openApiDocument } from '#libs/api/openapi';
import { refusal, useServer } from '../../support/server.js';

const text = JSON.stringify(openApiDocument('1.0.0'));
const document = JSON.parse(text);

function valuesOf(keyword: string) {
  const values: unknown[] = [];
  JSON.parse(text, (key, value) => (key === keyword && values.push(value), value));
  return values;
}

test('every reference resolves', () => {
  const defined = Object.keys(document.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect(valuesOf('$ref')).toContain('#/components/schemas/Head');
  expect(valuesOf('$ref').filter((reference) => !defined.includes(reference as string))).toEqual([]);
});

test("every pattern is one that Go's and Python's regular expressions take", () => {
  const patterns = valuesOf('pattern').filter((value) => typeof value === 'string');
  expect(patterns).toContain('^[0-9a-f]{64}$');
  for (const pattern of patterns) {
    RE2JS.compile(pattern);
    expect(pattern).not.toMatch(/\\[pP]|\(\?</);
  }
});

test('it holds nothing that stops a client generator: no tuple, and no default in a path', () => {
  expect([...valuesOf('prefixItems'), ...valuesOf('items').filter((items) => items === false)]).toEqual([]);
  const parameters = valuesOf('parameters').flat() as { in: string; schema: object }[];
  expect(parameters.filter((parameter) => parameter.in === 'path' && 'default' in parameter.schema)).toEqual([]);
});

describe('a server', () => {
  const server = useServer();

  test('answers a wrong method with 405 and those that the address takes, and a wrong address with 404', async () => {
    for (const [method, path, allowed] of [
      ['DELETE', '/agents?limit=1', 'GET, HEAD, POST'],
      ['GET', '/agents/nobody/pause', 'POST'],
    ]) {
      const { status, headers, body } = await server.http(method, path);
      expect([status, body.code, headers.get('allow')]).toEqual([405, 'method-not-allowed', allowed]);
    }
    for (const path of ['/nothing', '/agents/nobody']) expect((await server.http('GET', path)).status).toBe(404);
  });

  test('takes an empty If-Match for a mistake, and not for no condition', async () => {
    await server.admin.createAgent({ name: 'invoices', config: { instructions: 'Pay.' } });
    const { id: trigger } = await server.admin.createTrigger({ agent: 'invoices', kind: 'webhook' });
    expect((await refusal(server.admin.removeTrigger({ agent: 'invoices', trigger, ifMatch: '' }))).status).toBe(422);
  });

  test('refuses a very long address with a problem document', async () => {
    expect((await refusal(server.admin.listEvents({ subject: 'é'.repeat(3000) }))).code).toBe('headers-too-large');
  });
});
