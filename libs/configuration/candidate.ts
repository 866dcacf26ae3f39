import canonicalize from 'canonicalize';
import { z } from 'zod';
import { ManifestCriterion, forManifest, withCriteria } from './criteria.js';
import { type Fault, faultAt, faultsOf } from './faults.js';
import { LIMITS } from './limits.js';
import { normalise } from './normalise.js';
import { Configuration, RunLimits } from './schema.js';
import { undeclaredNames } from './variables.js';

/** What decisions need to know of a configuration. It stands in the entry, so it holds no free text. */
export const Manifest = z.object({
  tools: z.array(z.string()),
  foreignTools: z.array(z.string()).optional().describe('Tools with a dot that named no connector at the save.'),
  gates: z.array(z.string()),
  queues: z.array(z.string()),
  files: z.array(z.string()),
  limits: RunLimits,
  criteria: z.array(ManifestCriterion),
});
export type Manifest = z.infer<typeof Manifest>;

/** A configuration on its way to being saved. With faults, `config` holds only the fields that had none. */
export interface Candidate {
  config: Configuration;
  hash: string;
  manifest: Manifest;
  faults: Fault[];
  /** The agents in reach of the token that sent it, if that is scoped. */
  scope?: string[];
}

export type Digest = (use: 'configuration' | 'criterion', text: string) => string;

/** Checks all that can be checked without the workspace's state. */
export function toCandidate(sent: object, digest: Digest): Candidate {
  const { sound, faults } = soundFields(sent);
  const config = withCriteria(sound, (text) => digest('criterion', text));
  return {
    config,
    hash: digest('configuration', canonicalize(normalise(config)) ?? ''),
    manifest: manifestOf(config),
    faults: [...faults, ...undeclared(config), ...repeats(config), ...tooManyFiles(config), ...tooManyDerived(config)],
  };
}

/** A field with a fault is set aside, so that the others are still checked and one refusal names everything. */
function soundFields(sent: object): { sound: Configuration; faults: Fault[] } {
  const parsed = Configuration.safeParse(sent);
  if (parsed.success) return { sound: parsed.data, faults: [] };
  const faulty = new Set(parsed.error.issues.map(({ path }) => path[0]));
  const fields = Object.entries(sent).filter(
    ([field]) => Object.hasOwn(Configuration.shape, field) && !faulty.has(field),
  );
  const sound = { instructions: '', ...Configuration.partial().parse(Object.fromEntries(fields)) };
  return { sound, faults: faultsOf(parsed.error, ['config']) };
}

function attachedFiles(config: Configuration): string[] {
  return [config, ...(config.skills ?? [])].flatMap(({ files = [] }) => files.map(({ file }) => file));
}

function manifestOf(config: Configuration): Manifest {
  return {
    tools: config.tools ?? [],
    gates: config.gates ?? [],
    queues: config.queues ?? [],
    files: [...new Set(attachedFiles(config))],
    limits: config.limits ?? {},
    criteria: (config.criteria ?? []).map(forManifest),
  };
}

function undeclared(config: Configuration): Fault[] {
  return (config.variables ? undeclaredNames(config) : []).slice(0, LIMITS.listItems).map((name) => {
    const use = `{{${name.slice(0, LIMITS.nameLength).toWellFormed()}}}`;
    return faultAt(['config', 'instructions'], `${use} is not declared. Add it to the variables, or reword it`);
  });
}

function repeats({ files = [], skills = [], criteria = [] }: Configuration): Fault[] {
  const among = (path: PropertyKey[], keys: (string | undefined)[]): Fault[] =>
    keys.flatMap((key, index) =>
      keys.indexOf(key) < index ? [faultAt(['config', ...path, index], `Repeats item ${keys.indexOf(key)}`)] : [],
    );
  const names = (items: { name: string }[] = []): string[] => items.map(({ name }) => name);
  return [
    ...among(['files'], names(files)),
    ...among(['skills'], names(skills)),
    ...skills.flatMap((skill, index) => among(['skills', index, 'files'], names(skill.files))),
    ...among(
      ['criteria'],
      criteria.map(({ id }) => id),
    ),
  ];
}

function tooManyDerived({ criteria = [] }: Configuration): Fault[] {
  if (criteria.length <= LIMITS.listItems) return [];
  return [faultAt(['config', 'instructions'], `The limit is ${LIMITS.listItems} items under "Success criteria"`)];
}

function tooManyFiles(config: Configuration): Fault[] {
  if (attachedFiles(config).length <= LIMITS.listItems) return [];
  return [faultAt(['config', 'files'], `The limit is ${LIMITS.listItems} files, those of skills included`)];
}
