import { availableParallelism } from 'node:os';

export default {
  roots: ['apps', 'libs', 'projections', 'test'].map((folder) => `<rootDir>/${folder}`),
  testMatch: ['**/*.spec.ts'],
  // It loads and compiles the modules itself.
  testRunner: '<rootDir>/test/support/jest/runner.js',
  transform: {},
  testSequencer: '<rootDir>/test/support/jest/sequencer.js',
  testTimeout: 120_000,
  // One more than the cores, since some tests wait for a lease or a timeout in real time.
  maxWorkers: Math.min(availableParallelism() + 1, 8),
  workerIdleMemoryLimit: '1500MB',
  // On a busy machine a worker with a large heap needs more than the default half second to exit.
  workerGracefulExitTimeout: 5000,
};
