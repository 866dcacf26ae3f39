import { type Candidate, toCandidate } from '#libs/configuration/candidate';
import { shuttingDown } from '#libs/writer/refusals';
import type { Site } from '../reactors/reactor.js';

/** Every configuration that is to be saved comes through here, which also tries its patterns and schemas. */
export async function prepareCandidate(
  { deployment, workspace }: Omit<Site, 'run'>,
  config: object,
): Promise<Candidate> {
  const candidate = toCandidate(config, workspace.keys.digest);
  const faults = await deployment.checker.faultsOf(workspace, candidate.config.criteria).catch((error: unknown) => {
    throw workspace.closing.aborted ? shuttingDown() : error;
  });
  return { ...candidate, faults: [...candidate.faults, ...faults] };
}
