#!/usr/bin/env node
import { createRequire } from 'node:module';

// `require` reads a tree of modules in a fifth less time than `import`, which waits for each file several times.
const { run } = createRequire(import.meta.url)('./run.js') as typeof import('./run.js');
await run();
