// Compiles the source twice: for `import`, and for `require`.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

process.chdir(import.meta.dirname);

const places = createRequire(import.meta.url).resolve.paths('typescript-native');
const findCompiler = () => places.map((place) => join(place, 'typescript-native/bin/tsc')).find(existsSync);
// npm packs or links a folder without installing what builds it.
if (!findCompiler()) execSync('npm install --prefix . --include=dev --ignore-scripts --no-package-lock');
const compile = (...flags) => execFileSync(process.execPath, [findCompiler(), ...flags], { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
compile();
compile('--module', 'commonjs', '--moduleResolution', 'bundler', '--outDir', 'dist/cjs');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
