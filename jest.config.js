export default {
  roots: ['apps', 'libs', 'projections', 'test'].map((folder) => `<rootDir>/${folder}`),
  testMatch: ['**/*.spec.ts'],
  testEnvironmentOptions: { customExportConditions: ['revline-source', 'node'] },
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.[jt]s$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true },
        },
      },
    ],
  },
  // These ship as ES modules only, yet are required: on Node 20, Jest can load them only transformed.
  transformIgnorePatterns: ['/node_modules/(?!(.*/)?(path-to-regexp|cookie|content-disposition)/)', '<rootDir>/dist/'],
  testTimeout: 120_000,
  workerIdleMemoryLimit: '1500MB',
  // On a busy machine a worker with a large heap needs more than the default half second to exit.
  workerGracefulExitTimeout: 5000,
};
