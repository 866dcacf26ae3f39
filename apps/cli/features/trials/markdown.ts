import type { TrialReport } from '#libs/api/routes/trials';
import { measurementRows } from '#libs/wording/measurements';
import {
  actionChanges,
  actionsNote,
  criteriaText,
  exampleText,
  notableExamples,
  someNames,
  unenforcedText,
  verdictText,
} from '#libs/wording/trials';
import { count } from '#libs/wording/words';
import { printable } from '../../base/output/style.js';

/** For each of four lists, so that all fit the 65,536 characters of a comment on GitHub. */
const LIST_CHARACTERS = 12_000;
const TEXT_CHARACTERS = 200;

/** What would start markup, end a cell, or make a link of an address. */
const MARKUP = /[&<>`*[\]\\|~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi;

/** Inside `code`, a forge also makes nothing of "@name" or "#12". */
function literal(text: string): string {
  const short = text.length > TEXT_CHARACTERS ? `${text.slice(0, TEXT_CHARACTERS).toWellFormed()}…` : text;
  return `<code>${printable(short).replace(MARKUP, (character) => `&#${character.charCodeAt(0)};`)}</code>`;
}

const row = (...cells: (string | null)[]): string => `| ${cells.map((cell) => cell ?? '–').join(' | ')} |`;
const head = (...cells: string[]): string[] => [row(...cells), row(...cells.map(() => '---'))];

function part(title: string, lines: string[], above: string[] = []): string[] {
  let room = LIST_CHARACTERS;
  const shown = lines.filter((line) => (room -= line.length) >= 0);
  const more = shown.length < lines.length ? ['', `And ${lines.length - shown.length} more.`] : [];
  return lines.length === 0 ? [] : ['', `#### ${title}`, '', ...above, ...shown, ...more];
}

export function markdownOf(report: TrialReport, base: string): string {
  const { id, agent, candidate, size, runs, actions, removedCriteria, measurements, unenforced } = report;
  const note = actionsNote(report);
  const changes = actionChanges(actions, base, literal).map(
    ({ text, effect, examples }) => `- It ${text}${effect ? ` (${effect})` : ''}: ${someNames(examples, literal)}`,
  );
  const sides = [report.base, candidate].map(({ revision }) => `Revision ${revision}`);
  return [
    `### Trial of ${literal(agent)}: ${report.verdict ?? 'incomplete'}`,
    '',
    verdictText(report),
    ...part(`What revision ${candidate.revision} would do`, [...changes, ...(note ? [`- ${note}`] : [])]),
    ...part(
      'Examples',
      notableExamples(report).map((each) => row(each.result, literal(each.name), exampleText(each, literal))),
      head('Result', 'Example', 'Why'),
    ),
    ...part(
      'Criteria that it removes',
      removedCriteria.map((criterion) => `- ${criteriaText([criterion], literal)}`),
    ),
    ...part(
      'Side by side',
      measurementRows(measurements.base, measurements.candidate).map(([label, ...cells]) =>
        // A score's label has a user's name for it.
        row(label.replace(/(?<=^Score ).*/s, literal), ...cells),
      ),
      head('Measure', ...sides),
    ),
    ...(unenforced.length > 0 ? ['', unenforcedText(unenforced, literal)] : []),
    '',
    `${count(size, 'example')} in ${count(runs, 'run')}. \`revline trials show ${id}\` reads it again.\n`,
  ].join('\n');
}
