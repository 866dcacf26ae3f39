import { readdirSync, readFileSync } from 'node:fs';

export const GUIDES = readdirSync('docs')
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);
export const REFERENCE = readdirSync('docs/reference').map((file) => `docs/reference/${file}`);
export const TUTORIAL = 'docs/tutorial.md';
export const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'examples/README.md', ...GUIDES];

const BLOCK = /(?<mark>^<!-- not played: .+ -->\n+)?^```(?<language>\w*)\n(?<code>[^]*?)^```$/gm;

/** Where a command begins: on a line, past any variables, or in `$(`. */
export const AT_A_COMMAND = String.raw`(?:^(?:\w+=(?:"[^"]*"|\S*) )*|\$\()`;

export function blocksOf(page: string) {
  return [...readFileSync(page, 'utf8').matchAll(BLOCK)].map(({ groups }) => groups!);
}

export function proseOf(page: string) {
  return readFileSync(page, 'utf8').replace(BLOCK, '');
}

/** The shell blocks that call `revline` or `curl`, but for those under a `<!-- not played: WHY -->`. */
export function scriptOf(page: string) {
  const calls = new RegExp(`${AT_A_COMMAND}(revline|curl) `, 'm');
  return blocksOf(page)
    .filter(({ mark, language, code }) => !mark && language === 'sh' && calls.test(code))
    .map(({ code }) => code)
    .join('');
}
