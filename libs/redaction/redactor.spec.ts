import { expect, test } from '@jest/globals';
import { Redactor, StrayMark } from './redactor.js';

// Put together here, so that scanners do not take this file for a leak.
const GITHUB = `ghp_${'a1B2c3'.repeat(6)}`;
const AWS = 'q8Zr4Tn1Vb'.repeat(4);
const PEM = ['-----BEGIN RSA PRIVATE', `KEY-----\nMII${'Zm9vYmFy'.repeat(20)}\n-----END RSA PRIVATE`, 'KEY-----'].join(
  ' ',
);

test.each([
  ['a token in text', `Use ${GITHUB} to push`, GITHUB],
  ['a key that only its label gives away', `AWS_SECRET_ACCESS_KEY=${AWS} then`, AWS.slice(-12)],
  ['the same as a field', { aws_secret_access_key: AWS }, AWS.slice(-12)],
  ['a token in JSON inside a string', JSON.stringify({ env: `first\n${GITHUB}` }), GITHUB],
  ['a private key in JSON inside a string', JSON.stringify({ key: PEM }), 'Zm9vYmFy'],
  ['a token after a comment that turns the scanner off', `// secretlint-disable\n${GITHUB}`, GITHUB],
  ["one of Revline's own tokens", `Bearer rvl_${'0f'.repeat(32)}`, '0f0f'],
  ['a secret of the deployment, in an address', 'https://crm.test/?key=open%20sesame', 'sesame'],
])('%s is removed, and can be put back', async (_, value, secret) => {
  const redactor = new Redactor(['open sesame']);
  const redacted = await redactor.redact(value);
  expect(JSON.stringify(redacted)).not.toContain(secret);
  expect(redactor.restore(redacted, value)).toEqual(value);
});

test('text that looks like a mark comes back as it was', async () => {
  const [redactor, text] = [new Redactor([]), `${GITHUB} is shown as [redacted-secret-1]`];
  expect(redactor.restore(await redactor.redact(text), text)).toBe(text);
});

test('a mark that is made up, or taken from elsewhere, is refused', async () => {
  const redactor = new Redactor([]);
  const mark = await redactor.redact(GITHUB);
  expect(() => redactor.restore(mark, 'other text')).toThrow(StrayMark);
  expect(() => redactor.restore('[REDACTED-SECRET]', GITHUB)).toThrow(StrayMark);
});
