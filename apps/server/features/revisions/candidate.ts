import { Inject, Injectable } from '@nestjs/common';
import { Checker, CheckTurns } from '#libs/checks/checker';
import { type Candidate, toCandidate } from '#libs/configuration/candidate';
import { lacksSource } from '#libs/configuration/withheld';
import { Connectors } from '#libs/connectors/connectors';
import type { Caller } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/kernel/refusal';
import { canonical } from '#libs/event-log/format';
import { Keys } from '#libs/keys/keys';
import { shuttingDown } from '#libs/writer/refusals';
import { Workspace } from '../../platform/workspaces/workspace.js';
import { withForeignTools } from './foreign-tools.js';

export function requireSource(config: object): void {
  if (!lacksSource(config)) return;
  throw new Refusal(
    'source-hidden',
    'This configuration was read with its source withheld, and saving it would wipe the instructions, files and `extra`. Send a whole one, from where the source is kept.',
  );
}

/** Edits that are sound have the hash that their save would. */
export function hashOfEdits({ digest }: Keys, config: object): string {
  const { faults, hash } = toCandidate(config, digest);
  return faults.length === 0 ? hash : digest('configuration', canonical({ unsound: config }));
}

/** Every configuration that is to be saved comes through here, which also tries its patterns and schemas. */
@Injectable()
export class Candidates {
  constructor(
    @Inject(Checker) private readonly checker: Checker,
    @Inject(Connectors) private readonly connectors: Connectors,
  ) {}

  async prepare({ workspace, caller }: { workspace: Workspace; caller?: Caller }, config: object): Promise<Candidate> {
    const candidate = toCandidate(config, workspace.keys.digest);
    requireSource(candidate.config);
    const turns = workspace.attachOnce(CheckTurns);
    const faults = await this.checker.faultsOf(turns, candidate.config.criteria).catch((error: unknown) => {
      throw workspace.closing.aborted ? shuttingDown() : error;
    });
    const manifest = withForeignTools(candidate.manifest, this.connectors, workspace.name);
    return { ...candidate, manifest, faults: [...candidate.faults, ...faults], scope: caller?.agents };
  }
}
