import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type * as Server from '../../server/server.js';
import { integerFrom, someText } from '../base/arguments.js';
import { DEFAULT_DATA, DEFAULT_HOST, DEFAULT_PORT, DEFAULT_URL } from '../base/connection.js';
import { bold } from '../base/output/style.js';
import { print } from '../base/output/terminal.js';
import { aliasIfNeeded, shellWord } from '../base/output/words.js';
import { stopSignal } from '../base/stop-signal.js';

interface Options {
  data: string;
  port: number;
  host: string;
  config?: string;
  hideAgentSource?: boolean;
  resetAdminToken?: boolean;
  restored?: string;
}

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('Run the server')
    .option('--data <dir>', 'the data folder, made if it is missing', DEFAULT_DATA)
    .option('--port <n>', 'the port; 0 takes a free one', integerFrom(0, 65_535), DEFAULT_PORT)
    .option('--host <address>', 'the address to listen on', DEFAULT_HOST)
    .option('--config <file>', "the operator's file, YAML or JSON")
    .option('--hide-agent-source', 'show instructions, files and extra only to the worker that claims a run')
    .option('--reset-admin-token', 'issue a new admin token, for when the old one is lost')
    .option('--restored <reason>', 'once, after putting back a backup: record that in every log', someText)
    .action((_, command: Command) => serve(command.optsWithGlobals()));
}

async function serve({ data, port, host, config, hideAgentSource, resetAdminToken, restored }: Options): Promise<void> {
  const stopped = stopSignal();
  // Quicker than `import`, as in main.ts.
  const { startServer } = createRequire(import.meta.url)('../../server/server.js') as typeof Server;
  const server = await startServer({
    data,
    port,
    host,
    config,
    hideAgentSource,
    resetAdminToken,
    restored,
    store: process.env.REVLINE_STORE || undefined,
    key: process.env.REVLINE_KEY || undefined,
    adminToken: process.env.REVLINE_ADMIN_TOKEN || undefined,
    logLevel: process.env.REVLINE_LOG_LEVEL || undefined,
  });
  print(welcome(server, data));
  await stopped;
  await server.close();
}

function welcome({ url, publicUrl = url, adminTokenFile: tokenFile }: Server.RunningServer, data: string): string[] {
  const token = tokenFile === undefined ? '<your token>' : `"$(cat ${shellWord(resolve(tokenFile))})"`;
  const findsToken = tokenFile !== undefined && resolve(data) === resolve(DEFAULT_DATA);
  return [
    `Revline is listening on ${bold(url)}`,
    `  Data         ${resolve(data)}`,
    `  Admin token  ${tokenFile === undefined ? "from the first start: REVLINE_ADMIN_TOKEN, or that node's admin-token file" : resolve(tokenFile)}`,
    `  Console      ${publicUrl}`,
    `  API          ${publicUrl}/docs`,
    '',
    `Try next, in another terminal${findsToken ? ' in this folder' : ''}:`,
    ...aliasIfNeeded(),
    ...(url === DEFAULT_URL ? [] : [`  export REVLINE_URL=${shellWord(url)}`]),
    ...(findsToken ? [] : [`  export REVLINE_TOKEN=${token}`]),
    "  echo 'Answer in one sentence.' > helper.md",
    '  revline push helper.md',
    '  revline log',
  ];
}
