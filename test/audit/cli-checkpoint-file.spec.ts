import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';

const served = servedForTests();

test('checkpoint and verify take a checkpoint as Windows saves it, and no changed one', async () => {
  const [note, key] = [await served.client.getCheckpoint(), await served.client.getVerifierKey()];
  await served.ok('export --out exported');
  const saved = `\ufeff${note.replaceAll('\n', ' \r\n')}\r\n`;
  served.write('exported/checkpoint', saved);
  served.write('changed', saved.replace(/\n(\d+) /, '\n1$1'));
  for (const command of [['checkpoint'], ['verify', 'exported', '--key', `\ufeff${key}\r`]]) {
    await served.ok([...command, '--since', 'exported/checkpoint']);
    const refused = await served.run([...command, '--since', 'changed']);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('changed after it was signed') });
  }
});
