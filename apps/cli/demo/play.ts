import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startServer } from '../../server/server.js';
import { DEFAULT_HOST } from '../base/connection.js';
import { bold } from '../base/output/style.js';
import { print } from '../base/output/terminal.js';
import { aliasIfNeeded, shellWord } from '../base/output/words.js';
import { stopSignal } from '../base/stop-signal.js';
import { AGENT } from './stage/refunds.js';
import { openShop } from './stage/shop.js';
import { Stage } from './stage/stage.js';
import { STORY } from './story.js';

export async function playDemo(): Promise<void> {
  const stop = new AbortController();
  const stopped = stopSignal().then(() => stop.abort());
  const folder = await mkdtemp(join(tmpdir(), 'revline-demo-'));
  try {
    const data = join(folder, 'data');
    const server = await startServer({
      data,
      config: await openShop(folder),
      port: 0,
      host: DEFAULT_HOST,
      logLevel: 'error',
    });
    try {
      const tokenFile = join(data, 'admin-token');
      const token = (await readFile(tokenFile, 'utf8')).trim();
      await tell(await Stage.open(folder, { url: server.url, token }, stop.signal));
      if (!process.stdin.isTTY || !process.stdout.isTTY)
        return print(['', 'The end. `revline serve` starts your own.']);
      print(invitation(server.url, tokenFile));
      await stopped;
    } finally {
      await server.close();
    }
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function tell(stage: Stage): Promise<void> {
  print([
    bold('The story of an agent, on a scratch server'),
    'The server and the commands are real. The agent is a script: no model is called, and no money moves.',
  ]);
  for (const [index, chapter] of STORY.entries()) {
    print(['', '', bold(`${index + 1}. ${chapter.title}`)]);
    await chapter.play(stage);
  }
}

function invitation(url: string, tokenFile: string): string[] {
  return [
    '',
    '',
    bold('Your turn'),
    `The server stays up, with its console at ${url} and its API at ${url}/docs.`,
    `Sign in with the token in ${tokenFile}. Or, in another terminal:`,
    '',
    ...aliasIfNeeded(),
    `  export REVLINE_URL=${url}`,
    `  export REVLINE_TOKEN="$(cat ${shellWord(tokenFile)})"`,
    `  revline revisions ${AGENT}`,
    `  revline edit ${AGENT}`,
    '',
    'Ctrl-C stops it, and deletes its data.',
  ];
}
