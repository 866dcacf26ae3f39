// npm run bench [-- SCENARIO…] [--scale 0.1] [--rounds 3] [--profile DIR] [--histories DIR]
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { cleanUp } from './harness/scratch.js';
import { settings } from './harness/settings.js';

const known = readdirSync(new URL('scenarios', import.meta.url)).map((file) => file.replace(/\.js$/, ''));
const unknown = settings.scenarios.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No scenario is called ${unknown.join(' or ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}. Medians of ${settings.rounds} rounds, with the range.`,
);
if (settings.scale !== 1)
  console.log(`Sizes and durations are scaled by ${settings.scale}, so the targets are only a guide.`);
console.log('\n| Work | Revline | Reference | Ratio | Target |\n|---|---|---|---|---|');
try {
  for (const name of settings.scenarios.length > 0 ? settings.scenarios : known) {
    const { measure } = await import(`./scenarios/${name}.js`);
    for await (const { row, met } of measure()) {
      console.log(row);
      if (met === false) process.exitCode = 1;
    }
  }
} finally {
  await cleanUp();
}
