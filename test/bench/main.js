// npm run bench [-- SCENARIO…] [--scale 0.1] [--rounds 3] [--profile DIR] [--histories DIR] [--record]
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { record } from './harness/page.js';
import { cleanUp } from './harness/scratch.js';
import { settings } from './harness/settings.js';

const known = readdirSync(new URL('scenarios', import.meta.url)).map((file) => file.replace(/\.js$/, ''));
const unknown = settings.scenarios.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No scenario is called ${unknown.join(' or ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

if (settings.record && (settings.scale !== 1 || settings.profile)) {
  console.error('Only a run at full scale, and with no profiler, can be recorded.');
  process.exit(2);
}

const rounds = settings.rounds === 1 ? 'One round.' : `Medians of ${settings.rounds} rounds, with the range.`;
const heading = `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}. ${rounds}

| Work | Revline | Reference | Ratio | Target |
|---|---|---|---|---|`;

if (settings.scale !== 1)
  console.log(`Sizes and durations are scaled by ${settings.scale}, so the targets are only a guide.`);
console.log(heading);
try {
  for (const name of settings.scenarios.length > 0 ? settings.scenarios : known) {
    const { measure } = await import(`./scenarios/${name}.js`);
    const lines = [heading];
    for await (const { row, met } of measure()) {
      console.log(row);
      lines.push(row);
      if (met === false) process.exitCode = 1;
    }
    if (settings.record) record(name, lines.join('\n'));
  }
} finally {
  await cleanUp();
}
