export default {
  roots: ['apps', 'libs', 'projections', 'test'].map((folder) => `<rootDir>/${folder}`),
  testMatch: ['**/*.spec.ts'],
  // It loads and compiles the modules itself.
  testRunner: '<rootDir>/test/support/jest/runner.js',
  transform: {},
  testTimeout: 120_000,
  // Jest would leave a core free, though most tests spend time waiting for a process or a disk.
  maxWorkers: '100%',
  workerIdleMemoryLimit: '1500MB',
  // On a busy machine a worker with a large heap needs more than the default half second to exit.
  workerGracefulExitTimeout: 5000,
};
