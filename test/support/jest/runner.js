// Jest gives each test file a new VM context, and loads Nest, zod and the server into it again, which takes seconds.
// Here Jest's own test framework, jest-circus, runs on Node's module loader instead, so a worker loads a module once.
import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import circus from 'jest-circus/runner';
import { setGlobals } from './globals.js';

const require = createRequire(import.meta.url);
const { ModernFakeTimers } = require('@jest/fake-timers');
const { ModuleMocker } = require('jest-mock');

register('./loader.js', import.meta.url);

const MOCKS = ['fn', 'spyOn', 'replaceProperty', 'clearAllMocks', 'resetAllMocks', 'restoreAllMocks'];
const TIMERS = ['useFakeTimers', 'useRealTimers', 'setSystemTime', 'advanceTimersByTime', 'advanceTimersByTimeAsync'];

const methodsOf = (owner, names) => Object.fromEntries(names.map((name) => [name, owner[name].bind(owner)]));

/** jest-circus keeps a file's tests in its module, and its listeners in a global. */
function newCircus(file) {
  delete require.cache[file];
  delete globalThis[Symbol.for('EVENT_HANDLERS')];
  return require(file);
}

export default async function runTestFile(globalConfig, config, _environment, _runtime, path, sendMessageToJest) {
  const mocks = new ModuleMocker(globalThis);
  const timers = new ModernFakeTimers({ config, global: globalThis });
  const jest = { ...methodsOf(mocks, MOCKS), ...methodsOf(timers, TIMERS) };
  const runtime = {
    requireInternalModule: newCircus,
    requireModule: require,
    unstable_shouldLoadAsEsm: () => true,
    unstable_importModule: (file) => import(pathToFileURL(file)),
    setGlobalsForRuntime: (globals) => setGlobals({ ...globals, jest }),
    enterTestCode() {},
    leaveTestCode() {},
  };

  // Jest's formatter of stacks knows only the files that Jest has compiled.
  delete Error.prepareStackTrace;
  process.setSourceMapsEnabled(true);

  const [env, variables] = [process.env, { ...process.env }];
  try {
    return await circus.default(globalConfig, config, { global: {} }, runtime, path, sendMessageToJest);
  } finally {
    // The next file must find the process as this one did.
    mocks.restoreAllMocks();
    timers.dispose();
    for (const name of Object.keys(env)) if (!(name in variables)) delete env[name];
    process.env = Object.assign(env, variables);
  }
}
