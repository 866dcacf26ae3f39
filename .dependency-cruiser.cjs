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
