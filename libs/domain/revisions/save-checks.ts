import type { Candidate, Manifest } from '#libs/configuration/candidate';
import { type Fault, faultAt } from '#libs/configuration/faults';
import type { AttachedFile } from '#libs/configuration/schema';
import { mayAttach } from '../access/attachments.js';
import { hasWholeFile } from '../files/state.js';
import { refusalOf } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { queues } from '../queues/state.js';
import { isUnknownTool } from '../tools/catalog.js';
import { policyOf } from '../workspace/state.js';

export function requireSound(state: RecordReader, candidate: Candidate): void {
  refuseFor([
    ...candidate.faults,
    ...missingFiles(state, candidate),
    ...missingQueues(state, candidate),
    ...missingTool(state, candidate),
    ...unknownTools(state, candidate.manifest),
  ]);
}

/** For a configuration that was sound when it was saved: the catalog may have changed since. */
export function requireCatalogued(state: RecordReader, manifest: Manifest): void {
  refuseFor(unknownTools(state, manifest));
}

function refuseFor(errors: Fault[]): void {
  if (errors.length === 0) return;
  throw refusalOf('invalid-configuration', errors, 'The configuration was not saved. ');
}

function missingFiles(state: RecordReader, { config, scope }: Candidate): Fault[] {
  const among = (path: PropertyKey[], attached: AttachedFile[] = []): Fault[] =>
    attached.flatMap(({ file }, index) =>
      hasWholeFile(state, file) && mayAttach(state, scope, 'file', file)
        ? []
        : [
            faultAt(
              ['config', ...path, 'files', index],
              `No file has the id "${file}", or it was erased. Upload it first`,
            ),
          ],
    );
  return [
    ...among([], config.files),
    ...(config.skills ?? []).flatMap((skill, index) => among(['skills', index], skill.files)),
  ];
}

function missingQueues(state: RecordReader, { manifest, scope }: Candidate): Fault[] {
  const remedy = scope ? ' in reach. A member with an unscoped token can add it' : '. Create it first';
  return manifest.queues.flatMap((queue, index) =>
    state.get(queues, [queue]) && mayAttach(state, scope, 'queue', queue)
      ? []
      : [faultAt(['config', 'queues', index], `There is no queue "${queue}"${remedy}`)],
  );
}

function missingTool(state: RecordReader, { manifest }: Candidate): Fault[] {
  if (manifest.tools.length > 0 || !policyOf(state).requireTool) return [];
  return [faultAt(['config', 'tools'], "This workspace's policy requires at least one tool")];
}

/** Gates too, since one with a typo would leave its tool ungated. */
function unknownTools(state: RecordReader, manifest: Manifest): Fault[] {
  return (['tools', 'gates'] as const).flatMap((field) =>
    manifest[field].flatMap((tool, index) =>
      isUnknownTool(state, manifest, tool)
        ? [faultAt(['config', field, index], `The catalog has no tool "${tool}". Correct the name, or remove it`)]
        : [],
    ),
  );
}
