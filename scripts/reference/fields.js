import { Configuration } from '#libs/configuration/schema';
import { OverHttp, OverStdio } from '#libs/connectors/settings';
import { DEFAULT_SETTINGS, Settings } from '#libs/domain/agents/settings';
import { Policy } from '#libs/domain/workspace/events';
import { policyOf } from '#libs/domain/workspace/state';
import { OperatorFile } from '../../dist/apps/server/platform/config/operator-file.js';
import { code, fieldsOf, inputSchemaOf, table, typeOf } from './markdown.js';
import { VARIABLES } from './variables.js';

function rangeOf(field) {
  const { minimum, maximum = Infinity } = field.anyOf?.[0] ?? field;
  if (maximum >= Number.MAX_SAFE_INTEGER) return '';
  return ` (${minimum?.toLocaleString('en') ?? 'up'} to ${maximum.toLocaleString('en')})`;
}

/** The choices of a union may share a field, which is then listed once. */
function fieldTable(schemas, defaults = {}) {
  const rows = new Map();
  for (const [prefix, schema] of schemas)
    for (const { path, field, isRequired } of fieldsOf(inputSchemaOf(schema), prefix)) {
      const text = JSON.stringify(path in defaults ? defaults[path] : field.default)?.replace(/^(\[\]|\{\}|"")$/, '');
      const preset = text ? code(text) : isRequired ? 'Required' : '';
      const row = [code(path), typeOf(field) + rangeOf(field), preset, field.description ?? ''];
      rows.set(row.join(), row);
    }
  return table(['Field', 'Type', 'Default', 'Meaning'], [...rows.values()]);
}

export const agentPage = () => [
  "# An agent's configuration, its settings and the policy",
  '## Configuration',
  'A revision holds one configuration. It is the same in the API and in an [agent file](../agent-files.md).',
  fieldTable([['', Configuration]]),
  '## Settings',
  'Settings belong to the agent, and change without a new revision: `revline settings refunds concurrency=4`.',
  fieldTable([['', Settings]], DEFAULT_SETTINGS),
  '## Policy',
  'The policy holds for a whole workspace, and an admin changes it: `revline policy requireReview=true`.',
  fieldTable([['', Policy]], policyOf({ get: () => undefined })),
];

export const operatorPage = () => [
  "# The operator's file and the environment",
  "## The operator's file",
  '`--config` names a YAML or JSON file with everything that the server reaches out to. An unknown key stops the start.\n' +
    '`NAME` is a name that you choose. A field is required only where the one that holds it is given.',
  fieldTable([['', OperatorFile]]),
  '### Connectors',
  'A connector has either a `command` or a `url`, with the fields that follow it. Those from `reads` on are for both.',
  fieldTable([OverStdio.omit(shared(OverStdio, OverHttp)), OverHttp].map((schema) => ['connectors.NAME', schema])),
  '## Environment variables',
  table(
    ['Variable', 'Meaning'],
    Object.entries(VARIABLES).map(([name, meaning]) => [code(name), meaning]),
  ),
];

function shared({ shape }, other) {
  return Object.fromEntries(
    Object.keys(shape).flatMap((key) => (shape[key] === other.shape[key] ? [[key, true]] : [])),
  );
}
