// Prints docs/events.md from the events' schemas.
import { z } from 'zod';
import { EVENTS } from '#libs/domain/events';
import { hasRule } from '#libs/verify/rules';

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if ('const' in schema) return `\`${schema.const}\``;
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map(typeOf).join(' or ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items ?? {})}`;
  return [schema.type ?? 'any JSON'].flat().join(' or ');
}

/** A row for each field, and then for the fields inside it. */
function* rowsOf(schema, path, typeIn) {
  if (schema.items) yield* rowsOf(schema.items, `${path}[]`, typeIn);
  for (const option of schema.anyOf ?? schema.oneOf ?? []) yield* rowsOf(option, path, typeIn);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const type = `${typeIn(field)}${schema.required?.includes(name) ? '' : ', optional'}`;
    yield `| \`${path}.${name}\` | ${type} | ${field.description?.replaceAll('|', '\\|') ?? ''} |`;
    yield* rowsOf(field, `${path}.${name}`, typeIn);
  }
}

const json = (schema) => z.toJSONSchema(schema, { unrepresentable: 'any' });
const rowsIn = ({ data, seals }) => [
  ...rowsOf(json(data), 'data', typeOf),
  ...rowsOf(json(seals), 'seals', () => 'seal'),
];

/** How an earlier version differs from the one after it. */
function history(before, after, number) {
  const [was, is] = [before, after].map(
    (version) => new Map(rowsIn(version).map((row) => row.slice(2).split(' | ', 2))),
  );
  const changes = [...is]
    .filter(([field, type]) => was.get(field) !== type)
    .map(([field]) => (was.has(field) ? `${field} as ${was.get(field)}` : `no ${field}`));
  return `Version ${number} has ${changes.join(', ')}.`;
}

function section([type, event]) {
  const { about, subject, earlier } = event;
  const rows = rowsIn(event);
  const facts = [
    `Version ${earlier.length + 1}.`,
    `Subject: \`${subject ? `${subject}/{${subject}}` : 'workspace'}\`.`,
    ...(hasRule(type) ? ['`verify` replays it against the rules.'] : []),
  ];
  const table = rows.length > 0 ? [['| Field | Type | Notes |', '|---|---|---|', ...rows].join('\n')] : [];
  return [
    `## ${type}`,
    about,
    facts.join(' '),
    ...table,
    ...earlier.map((before, at) => history(before, earlier[at + 1] ?? event, at + 1)),
  ].join('\n\n');
}

const introduction = `# Events

Every type of event in the log, at its latest [version](stored-format.md#versions).
[The stored format](stored-format.md) has the fields that all entries share. A seal names a piece of content.
\`npm run docs:events\` writes this page from the schemas in \`libs/domain\`.`;

console.log([introduction, ...Object.entries(EVENTS).map(section)].join('\n\n'));
