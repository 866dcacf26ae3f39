import { setFlagsFromString } from 'node:v8';
import { type Command, Option } from 'commander';
import { type Client, type Connection, createClient, ProblemError } from '#libs/api/client';
import { validName } from './arguments.js';
import { connectionFailure, type ConnectionOptions, DEFAULT_DATA, DEFAULT_URL, findConnection } from './connection.js';
import { Failure } from './errors.js';
import { recoveringLostAnswers } from './lost-answers.js';
import { type Lines, print, printJson } from './output/terminal.js';

/** What a client command works with. */
export interface Context {
  client: Client;
  connection: Required<Connection>;
  json: boolean;
  /** Prints for people, and nothing under --json. */
  say: (lines: Lines) => void;
  /** Prints the command's result, once: the value under --json, or else the lines. */
  report: (value: unknown, lines: Lines) => void;
}

export const CLIENT_OPTIONS = 'Client options:';

/** They have no defaults here, so that they can stand before the command as well as after it. */
export function addClientOptions(command: Command): Command {
  const options = [
    new Option('--json', 'print the result as JSON'),
    new Option('--url <url>', `the server (default: $REVLINE_URL, or ${DEFAULT_URL})`),
    new Option('--workspace <name>', 'the workspace (default: $REVLINE_WORKSPACE, or "default")'),
    new Option('--data <dir>', `use this data folder's admin token (default: $REVLINE_TOKEN, or ${DEFAULT_DATA})`),
  ];
  for (const option of options) command.addOption(option.helpGroup(CLIENT_OPTIONS));
  return command;
}

/** A command that talks to a server. Give it its action through `connected`. */
export function clientCommand(parent: Command, name: string, description: string, isDefault = false): Command {
  return addClientOptions(parent.command(name, { isDefault }).description(description));
}

/** A client command whose first argument is an agent. In a group, `list` is the default. */
export function agentCommand(parent: Command, name: string, description: string): Command {
  return clientCommand(parent, name, description, name === 'list').argument('<agent>', "the agent's name", validName);
}

/** An action that gets the context, then the command's arguments, then its options. */
export function connected<Args extends unknown[]>(
  action: (context: Context, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    // Fetch's HTTP parser is WebAssembly. Optimising it costs more than it can save here, and holds up the exit.
    setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
    const { json = false, ...options } = this.optsWithGlobals<ConnectionOptions & { json?: boolean }>();
    const connection = await findConnection(options, process.env);
    const context: Context = {
      client: recoveringLostAnswers(createClient(connection)),
      connection,
      json,
      say: (lines) => (json ? undefined : print(lines)),
      report: (value, lines) => (json ? printJson(value) : print(lines)),
    };
    try {
      await action(context, ...args);
    } catch (error) {
      const refusal = error instanceof Failure ? error.cause : error;
      if (json && refusal instanceof ProblemError) printJson(refusal.problem);
      throw connectionFailure(error, connection.url) ?? error;
    }
  };
}
