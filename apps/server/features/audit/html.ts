import { type Shape, svgChart } from '#libs/wording/rate-chart';
import type { Cell, Markup } from './markup.js';

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.7em } h2 { font-size: 1.2em; margin-top: 1.8em; border-bottom: 1px solid #ccd } h3 { font-size: 1em; margin-top: 1.6em }
table { border-collapse: collapse; width: 100%; font-size: .8em; margin: 1em 0 }
th, td { text-align: left; vertical-align: top; padding: .25em .45em; border-bottom: 1px solid #dde }
td:last-child { overflow-wrap: anywhere }
pre { font-size: .8em; white-space: pre-wrap; overflow-wrap: anywhere; border: 1px solid #dde; padding: .6em }
ins, del { text-decoration: none } ins { color: #0a5c2b; background: #e3f6e8 } del { color: #9b1c1c; background: #fdeaea }
svg { width: 100%; height: auto }
h2, h3, p:has(+ svg) { break-after: avoid } tr, svg, ul { break-inside: avoid }
@page { margin: 16mm }
@media print { body { font-size: 10pt; max-width: none; margin: 0; padding: 0 } }`;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const element = (name: string, text: Cell): string => `<${name}>${escaped(String(text ?? '-'))}</${name}>`;

function diffLine(line: string): string {
  if (/^(?:\+\+\+|---) \w+$/.test(line) || !/^[+-]/.test(line)) return escaped(line);
  return element(line.startsWith('+') ? 'ins' : 'del', line);
}

function drawn(shape: Shape | string): string {
  if (typeof shape === 'string') return escaped(shape);
  const [name, attributes, ...inside] = shape;
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join('')}>${inside.map(drawn).join('')}</${name}>`;
}

export const html: Markup = {
  heading: (level, text) => element(`h${level}`, text),
  paragraph: (text) => element('p', text),
  list: (items) => `<ul>${items.map((item) => element('li', item)).join('')}</ul>`,
  table(items, columns) {
    if (items.length === 0) return element('p', 'None.');
    const row = (name: string, cells: Cell[]): string =>
      `<tr>${cells.map((cell) => element(name, cell)).join('')}</tr>`;
    const rows = items.map((item) =>
      row(
        'td',
        Object.values(columns).map((cell) => cell(item)),
      ),
    );
    return [`<table><thead>${row('th', Object.keys(columns))}</thead><tbody>`, ...rows, '</tbody></table>'].join('\n');
  },
  diff: (patch) => `<pre>${patch.trimEnd().split('\n').map(diffLine).join('\n')}</pre>`,
  chart: (report) => drawn(svgChart(report)),
};

/** It loads nothing and runs nothing, and its policy holds it to that. */
export function htmlPage(title: string, blocks: string[]): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${element('title', title)}
<style>${STYLE}</style>
</head>
<body>
${blocks.join('\n')}
</body>
</html>
`;
}
