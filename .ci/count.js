import { existsSync, readFileSync } from 'node:fs';

const [report, jestExitCode, failedChecks] = process.argv.slice(2);
const jest = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : undefined;

// CI has everything that a test needs, so a skipped test is a failed one.
const failedTests = jest ? jest.numFailedTests + jest.numPendingTests + jest.numRuntimeErrorTestSuites : 0;
const failed = Math.max(failedTests, jestExitCode === '0' ? 0 : 1) + Number(failedChecks);

console.log(`${jest?.numPassedTests ?? 0} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
