import { z } from 'zod';
import { EVENTS } from '#libs/domain/events';
import { hasRule } from '#libs/verify/rules';
import { code, fieldsOf, table, typeOf } from './markdown.js';

export const rowsOf = (schema, prefix = '', typeIn = typeOf) =>
  [...fieldsOf(z.toJSONSchema(schema, { unrepresentable: 'any' }), prefix)].map(({ path, field, isRequired }) => [
    code(path),
    `${typeIn(field)}${isRequired ? '' : ', optional'}`,
    field.description ?? '',
  ]);
const rowsIn = ({ data, seals }) => [...rowsOf(data, 'data'), ...rowsOf(seals, 'seals', () => 'seal')];

/** How an earlier version differs from the one after it. */
function history(before, after, number) {
  const [was, is] = [before, after].map((version) => new Map(rowsIn(version)));
  const changes = [...is]
    .filter(([field, type]) => was.get(field) !== type)
    .map(([field]) => (was.has(field) ? `${field} as ${was.get(field)}` : `no ${field}`));
  return `Version ${number} has ${changes.join(', ')}.`;
}

function section([type, event]) {
  const { about, subject, earlier } = event;
  const facts = [
    `Version ${earlier.length + 1}.`,
    `Subject: \`${subject ? `${subject}/{${subject}}` : 'workspace'}\`.`,
    ...(hasRule(type) ? ['`verify` replays it against the rules.'] : []),
  ];
  return [
    `## ${type}`,
    about,
    facts.join(' '),
    table(['Field', 'Type', 'Notes'], rowsIn(event)),
    ...earlier.map((before, at) => history(before, earlier[at + 1] ?? event, at + 1)),
  ];
}

export const eventsPage = () => [
  '# Events',
  'Here is every type of event in the log, at its latest [version](../stored-format.md#versions).\n' +
    '[The stored format](format.md#entries) has the fields that all entries share. A seal names a piece of content.\n' +
    '`NAME` stands for each key of an object.',
  ...Object.entries(EVENTS).flatMap(section),
];
