// Checks the package as a user gets it: packed, and installed in an empty folder.
// Given a folder in which it is already installed, as from a git URL, it checks that one instead.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';
/** The first gets the addon. The second only warns of version mismatches. */
const KNOWN_INSTALL_SCRIPTS = ['better-sqlite3', 'protobufjs'];

const [given] = process.argv.slice(2);
const folder = given ? resolve(given) : mkdtempSync(join(tmpdir(), 'revline-package-'));
const installed = join(folder, 'node_modules/revline');
const revline = join(folder, 'node_modules/.bin/revline');
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('REVLINE_')));

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const run = (program, args, options) => execFileSync(program, args, { cwd: folder, env, encoding: 'utf8', ...options });
const files = () => readdirSync(installed, { recursive: true }).filter((file) => !file.startsWith('node_modules'));
const modules = () => files().filter((file) => /^dist\/(?!console\/).*\.js$/.test(file));

function install() {
  run('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: '.' });
  const [tarball] = readdirSync(folder);
  const sqlite = `better-sqlite3@${readJson('node_modules/better-sqlite3/package.json').version}`;
  writeFileSync(join(folder, 'package.json'), '{}');
  run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', `./${tarball}`, sqlite]);
  cpSync(ADDON, join(folder, ADDON));
  console.log(
    `Installed ${tarball} without install scripts. The addon of ${sqlite} is the checkout's, not compiled anew.`,
  );
}

function holdsOnlyWhatIsBuiltFromTheSource() {
  const stale = modules().filter((file) => !existsSync(file.replace(/^dist\/(.*)js$/, '$1ts')));
  const stray = files().filter((file) => /\.spec\.|^test\/|tsbuildinfo|(^|\/)(key|admin-token|\.env)$/.test(file));
  assert.deepEqual([...stale, ...stray], []);
}

function dependsOnExactlyWhatItImports() {
  const packageName =
    /(?<=(?:^import |^(?:import|export) .* from |\bimport\(|\bcreateRequire\(import\.meta\.url\)\()')(?!node:)(?:@[\w-]+\/)?\w[\w.-]*/gm;
  const imported = modules().flatMap((file) => readFileSync(join(installed, file), 'utf8').match(packageName) ?? []);
  assert.deepEqual([...new Set(imported)].sort(), Object.keys(readJson(installed, 'package.json').dependencies).sort());
}

function runsNoUnknownInstallScript() {
  const scripted = Object.entries(readJson(folder, 'package-lock.json').packages)
    .filter(([, { hasInstallScript }]) => hasInstallScript)
    .map(([path]) => path.split('node_modules/').at(-1));
  assert.deepEqual([...new Set(scripted)].sort(), KNOWN_INSTALL_SCRIPTS);
}

function playsTheDemo() {
  assert.match(run(revline, ['demo']), /The end\./);
}

function typesTheClient() {
  const program = `
    import { createClient } from 'revline/client';
    import { followEvents } from 'revline/follow';
    const revline = createClient({ url: '', token: '' });
    const agent = await revline.getAgent({ agent: 'refunds' });
    agent.activeRevision satisfies number;
    // @ts-expect-error
    agent.activeRevision satisfies string;
    // @ts-expect-error
    await revline.rollBack({ agent: 'refunds', to: 'one' });
    for await (const { entry } of followEvents(revline, {})) entry.position satisfies number;`;
  writeFileSync(join(folder, 'typed.mts'), program);
  const compiler = resolve('node_modules/typescript-native/bin/tsc');
  run(process.execPath, [compiler, '--noEmit', '--strict', '--module', 'nodenext', 'typed.mts'], { stdio: 'inherit' });
}

async function servesTheConsoleAndTheClient() {
  const data = join(folder, 'data');
  const server = spawn(revline, ['serve', '--port', '0', '--data', data], {
    env: { ...env, REVLINE_LOG_LEVEL: 'error' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  try {
    const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const [url] = /http:\S+/.exec(greeting);
    const assets = (await (await fetch(url)).text()).match(/\/assets\/[^"]+/g);
    assert.ok(assets.some((path) => path.endsWith('.js')));
    for (const path of [...assets, '/docs']) assert.equal((await fetch(url + path)).status, 200, path);

    const connection = { url, token: readFileSync(join(data, 'admin-token'), 'utf8').trim() };
    const program = `
      import { createClient } from 'revline/client';
      console.log((await createClient(${JSON.stringify(connection)}).listMembers()).items[0].name);`;
    assert.equal(run(process.execPath, ['--input-type=module'], { input: program }), 'admin\n');
  } finally {
    server.kill();
    await closed;
  }
}

try {
  if (!given) install();
  for (const check of [
    holdsOnlyWhatIsBuiltFromTheSource,
    dependsOnExactlyWhatItImports,
    runsNoUnknownInstallScript,
    typesTheClient,
    servesTheConsoleAndTheClient,
    playsTheDemo,
  ]) {
    await check();
    console.log(`ok ${check.name}, on Node ${process.version}`);
  }
} finally {
  if (!given) rmSync(folder, { recursive: true, force: true });
}
