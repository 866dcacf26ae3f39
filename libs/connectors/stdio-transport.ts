import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import spawn from 'cross-spawn';
import { jsonKeepingDigits } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { TOO_LARGE } from './connector-error.js';
import { readLines } from './lines.js';
import { withBareIntegers } from './long-integers.js';

const PATIENCE_MILLISECONDS = 2000;
const LONGEST_DIAGNOSTIC_BYTES = 16 * 1024;

interface Program {
  command: string;
  args: string[];
  /** Only HOME, LOGNAME, PATH, SHELL, TERM and USER are added. */
  env: Record<string, string>;
  folder: string;
  onDiagnostic: (line: string) => void;
}

/** In place of the SDK's own, which has rounded a long integer before anybody else sees the message. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(private readonly program: Program) {}

  async start(): Promise<void> {
    const { command, args, env, folder, onDiagnostic } = this.program;
    const options = { env: { ...getDefaultEnvironment(), ...env }, cwd: folder, windowsHide: true };
    const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    child.on('error', (error) => this.onerror?.(error));
    await once(child, 'spawn');
    this.child = child.once('close', () => {
      this.child = undefined;
      this.onclose?.();
    });
    for (const stream of [child.stdin, child.stdout, child.stderr])
      stream.on('error', (error) => this.onerror?.(error));
    readLines(child.stdout, LIMITS.toolReplyBytes, (line) => this.receive(line));
    // Cut short, a line could end in half a secret, which would not be recognised.
    readLines(child.stderr, LONGEST_DIAGNOSTIC_BYTES, (line) => onDiagnostic(line ?? '(a line too long to show)'));
  }

  send(message: JSONRPCMessage): Promise<void> {
    if (!this.child) return Promise.reject(new Error('Not connected'));
    this.child.stdin.write(`${withBareIntegers(JSON.stringify(message))}\n`);
    return Promise.resolve();
  }

  /** As MCP asks: first the end of its input, then SIGTERM, then SIGKILL. */
  async close(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (!child) return;
    const closed = new Promise((resolve) => child.once('close', () => resolve(true)));
    child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await Promise.race([closed, sleep(PATIENCE_MILLISECONDS, false, { ref: false })])) return;
      child.kill(signal);
    }
  }

  private receive(line: string | undefined): void {
    try {
      if (line === undefined) throw new Error(TOO_LARGE);
      this.onmessage?.(JSONRPCMessageSchema.parse(jsonKeepingDigits(line)));
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }
}
