const slices = require('./libs/domain/order.json');

const inSlices = (names) => `^libs/domain/(${names.join('|')})/`;

module.exports = {
  forbidden: [
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    { name: 'libs-stand-alone', severity: 'error', from: { path: '^libs/' }, to: { path: '^(apps|projections)/' } },
    { name: 'projections-know-no-app', severity: 'error', from: { path: '^projections/' }, to: { path: '^apps/' } },
    ...slices.map((slice, index) => ({
      name: 'slices-import-downwards',
      comment: 'A slice imports only those before it in libs/domain/order.json, and no file at the root. Types count.',
      severity: 'error',
      from: { path: inSlices([slice]) },
      to: { path: '^libs/domain/', pathNot: inSlices(slices.slice(0, index + 1)) },
    })),
    {
      name: 'slices-are-listed',
      comment: 'Give a new slice its place in libs/domain/order.json.',
      severity: 'error',
      from: {},
      to: { path: '^libs/domain/[^/]+/', pathNot: inSlices([...slices, 'testing']) },
    },
    {
      name: 'domain-is-pure',
      comment: 'Decisions, and what they are built from, do no I/O.',
      severity: 'error',
      from: { path: '^libs/(domain|configuration|statistics)/' },
      to: {
        pathNot: ['^libs/(domain|configuration|statistics)/', 'node_modules/(zod|diff|croner|canonicalize)/'],
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'console-uses-only-the-api',
      severity: 'error',
      from: { path: '^apps/console/' },
      to: {
        path: '^(apps/(?!console/)|projections/|libs/(?!api/|configuration/|statistics/|transcripts/))',
        dependencyTypesNot: ['type-only'],
      },
    },
    { name: 'imports-resolve', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['revline-source', 'import', 'node', 'default'],
    },
  },
};
