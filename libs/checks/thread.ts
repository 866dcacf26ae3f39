import { createContext, Script } from 'node:vm';
import { parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '#libs/configuration/limits';
import type { Check } from '#libs/configuration/schema';
import type { Job, Result } from './checker.js';
import { compile, type Compiled } from './declared.js';

const compiled = new LRUCache<string, Compiled>({
  max: LIMITS.listItems,
  maxSize: LIMITS.bodyBytes,
  sizeCalculation: (_, key) => key.length,
  memoMethod: (key) => compile(JSON.parse(key) as Check),
});

// Only a script can be stopped in mid-computation without losing the thread.
const sandbox = createContext();
const script = new Script('work()');

function within(milliseconds: number, work: () => Result): Result {
  const tooSlow = { error: `It takes longer than the limit of ${LIMITS.checkSeconds} s` };
  if (milliseconds < 1) return tooSlow;
  try {
    sandbox.work = work;
    return script.runInContext(sandbox, { timeout: Math.ceil(milliseconds) }) as Result;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? tooSlow : { error: message };
  }
}

parentPort?.on('message', ({ checks, subject }: Job) => {
  // Twice a check's own limit, so that one slow check leaves time for the others.
  const limit = LIMITS.checkSeconds * 1000;
  const deadline = performance.now() + 2 * limit;
  const results = checks.map((check) =>
    within(Math.min(limit, deadline - performance.now()), () => compiled.memo(JSON.stringify(check))(subject)),
  );
  parentPort?.postMessage(results);
});
