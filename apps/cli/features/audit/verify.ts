import { createReadStream, existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import { EXPORT_FILES } from '#libs/verify/export-format';
import { Fault } from '#libs/verify/fault';
import type { Verified } from '#libs/verify/verify';
import { count } from '#libs/wording/words';
import { Failure, systemReason } from '../../base/errors.js';
import { type Progress, withProgress } from '../../base/output/progress.js';
import { green, yellow } from '../../base/output/style.js';
import { details } from '../../base/output/table.js';
import { print, printJson } from '../../base/output/terminal.js';
import { readCheckpointFile } from './checkpoint-file.js';

const LARGEST_SMALL_FILE = 64 * 1024 * 1024;

interface Options {
  key: string;
  since?: string;
  witness?: string[];
  allowWithheld?: boolean;
  json?: boolean;
}

export function addVerify(program: Command): void {
  program
    .command('verify')
    .description('Check an export offline: its signature, its tree, its content and the rules')
    .argument('<dir>', 'the folder that `revline export` wrote')
    .requiredOption('--key <key>', "the verifier key's text, from a copy that you trust")
    .option('--since <file>', 'an earlier checkpoint, which the log must begin with')
    .option(
      '--witness <key>',
      "a witness's key, which must have cosigned the log (repeatable)",
      (key, keys: string[] = []) => [...keys, key],
    )
    .option('--allow-withheld', 'excuse agent source that the server hides, and count it')
    .option('--json', 'print the result as JSON')
    .action((folder: string, _, command: Command) => verify(folder, command.optsWithGlobals()));
}

function unreadable(path: string, error: unknown): Fault {
  return new Fault(`Cannot read ${path}: ${systemReason(error)}.`);
}

async function readSmall(path: string): Promise<Buffer> {
  try {
    if ((await stat(path)).size > LARGEST_SMALL_FILE) throw new Error('it is far too large');
    return await readFile(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function* chunksOf(path: string, progress: Progress): AsyncGenerator<Uint8Array, void> {
  try {
    const { size } = await stat(path);
    const stream = createReadStream(path);
    for await (const chunk of stream) {
      progress.update(stream.bytesRead, size);
      yield chunk;
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

async function check(folder: string, options: Options, progress: Progress): Promise<Verified> {
  const { key, since, witness: witnesses, allowWithheld } = options;
  const { verifyExport } = await import('#libs/verify/verify');
  const proofs = join(folder, EXPORT_FILES.proofs);
  const leafHashes = join(folder, EXPORT_FILES.leafHashes);
  const witnessed = join(folder, EXPORT_FILES.witnessed);
  const exported = {
    checkpoint: await readCheckpointFile(join(folder, EXPORT_FILES.checkpoint)),
    proofs: existsSync(proofs) ? await readSmall(proofs) : undefined,
    witnessed: witnesses && existsSync(witnessed) ? await readSmall(witnessed) : undefined,
    events: () => chunksOf(join(folder, EXPORT_FILES.events), progress),
    leafHashes: existsSync(leafHashes) ? () => createReadStream(leafHashes) : undefined,
  };
  return verifyExport(exported, {
    key,
    witnesses,
    allowWithheld,
    since: since === undefined ? undefined : await readCheckpointFile(since),
  });
}

async function verify(folder: string, options: Options): Promise<void> {
  try {
    const verified = await withProgress('Verifying {bar} {percentage}%', (progress) =>
      check(folder, options, progress),
    );
    if (options.json) printJson({ verified: true, ...verified });
    else print(summary(verified));
  } catch (error) {
    if (!(error instanceof Fault || error instanceof Failure)) throw error;
    const position = error instanceof Fault ? error.position : undefined;
    if (options.json) printJson({ verified: false, position: position ?? null, fault: error.message });
    const asFile = existsSync(options.key) ? '--key' : options.witness?.some((key) => existsSync(key)) && '--witness';
    const hint = asFile ? `${asFile} takes the text of the key, as in ${asFile} "$(cat FILE)".` : undefined;
    throw new Failure(`The export does not verify. ${error.message}`, hint);
  }
}

function summary(verified: Verified): string[] {
  const { origin, size, root, run, events, since, erased, withheld, assignments, restores, witnessed, receipt } =
    verified;
  const checked =
    run === null
      ? `all ${count(events, 'event')}: the signature, the tree, every seal and the rules`
      : `${receipt ? 'the receipt of ' : ''}run ${run} alone: ${count(events, 'event')} are in the signed log. That none is left out takes a whole export`;
  return [
    `${green('Verified')} ${checked}.`,
    ...details({
      Log: origin,
      Checkpoint: `${count(size, 'event')}, root ${root}`,
      History:
        since !== null
          ? `begins with the earlier checkpoint of ${count(since, 'event')}`
          : witnessed.length === 0
            ? 'not compared with an earlier checkpoint, so a holder of the key could have rewritten it'
            : undefined,
      'Left out': receipt ? ['the configuration', 'files', ...receipt.leftOut].join(', ') : undefined,
      Rollouts:
        assignments.checked + assignments.erased > 0
          ? `${count(assignments.checked, 'assignment')} recomputed${assignments.erased > 0 ? `, and ${assignments.erased} whose conversation is erased` : ''}`
          : undefined,
      Erased: erased > 0 ? `${count(erased, 'piece')}, on record` : undefined,
      Withheld: withheld > 0 ? yellow(`${count(withheld, 'piece')} of source, not checked`) : undefined,
      Restored: restores.length > 0 ? yellow(`from a backup, at position ${restores.join(', ')}`) : undefined,
    }),
    ...witnessed.flatMap(({ witness, position, time, later }) => [
      `History is fixed up to event ${position}, even against a holder of the key: ${witness} cosigned it at ${time}.`,
      ...(later > 0 ? [yellow(`That leaves ${count(later, 'later event')} of this export on the server's word.`)] : []),
    ]),
  ];
}
