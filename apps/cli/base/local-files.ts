import { createReadStream } from 'node:fs';
import { Option } from 'commander';
import { isToldByShape } from '#libs/agent-file/keys';
import { NAME_SOURCES, type NameFrom } from '#libs/agent-file/naming';
import type { AgentFile } from '#libs/agent-file/read';
import { AGENT_FILE_BYTES } from '#libs/agent-file/text';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { Configuration } from '#libs/configuration/schema';
import { validName } from './arguments.js';
import { Failure, systemReason } from './errors.js';
import { yellow } from './output/style.js';
import { warn } from './output/terminal.js';

/** A file's bytes, or standard input's for "-". It stops reading at the limit. */
export async function readBytes(path: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((length += chunk.length) > limit) break;
    }
  } catch (error) {
    const isFolder = (error as NodeJS.ErrnoException).code === 'EISDIR';
    throw new Failure(`Cannot read ${path}: ${isFolder ? 'it is a folder. Name its files' : systemReason(error)}.`);
  }
  if (length > limit) throw new Failure(`${path} is larger than the limit of ${limit / 2 ** 20} MiB.`);
  return Buffer.concat(chunks);
}

export async function loadAgentFile(path: string): Promise<AgentFile> {
  const { readAgentFile } = await import('#libs/agent-file/read');
  return readAgentFile(await readBytes(path, AGENT_FILE_BYTES), path);
}

export function keptKeysNotice({ keptKeys, config }: AgentFile): string[] {
  const nearMisses = keptKeys.filter(isToldByShape).flatMap((key) => {
    const { error } = Configuration.shape[key].safeParse(config.extra?.[key]);
    return error ? `  Revline would read "${key}" but for this: ${listFaults(faultsOf(error))}` : [];
  });
  return keptKeys.length === 0 ? [] : [`  Kept, but not acted on: ${keptKeys.join(', ')}`, ...nearMisses];
}

export function noteOtherName({ name }: AgentFile, agent: string): void {
  if (name === undefined || name.normalize() === agent) return;
  warn(`${yellow('note:')} The file says "name: ${name}". It goes to ${agent}, whose name never changes.`);
}

export interface Naming {
  name?: string;
  nameFrom?: NameFrom;
}

export function nameOption(): Option {
  return new Option('--name <name>', "the agent's name, for one file").argParser(validName).conflicts('nameFrom');
}

export function nameFromOption(): Option {
  return new Option('--name-from <source>', 'name agents after their path, not their front matter').choices(
    NAME_SOURCES,
  );
}
