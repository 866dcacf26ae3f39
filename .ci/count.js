// Takes the number of other checks that failed, and then the exit code and the report of each run of Jest.
import { existsSync, readFileSync } from 'node:fs';

const [failedChecks, ...runs] = process.argv.slice(2);
let [passed, failed] = [0, Number(failedChecks)];

while (runs.length > 0) {
  const [exitCode, report] = runs.splice(0, 2);
  const jest = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : undefined;
  // CI has everything that a test needs, so a skipped test is a failed one.
  const failedTests = jest
    ? jest.numFailedTests + jest.numPendingTests + jest.numTodoTests + jest.numRuntimeErrorTestSuites
    : 1;
  passed += jest?.numPassedTests ?? 0;
  failed += Math.max(failedTests, exitCode === '0' ? 0 : 1);
}

console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
