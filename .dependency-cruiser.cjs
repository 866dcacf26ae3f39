const slices = require('./libs/domain/order.json');

const inSlices = (names) => `^libs/domain/(${names.join('|')})/`;

/**
 * A file imports only from its own folder and those listed before it, types included. So no folders form a cycle, which
 * `circular` sees only if single files do. The files at the root stand above them all.
 */
function inOrder(root, folders) {
  const filesOf = (some) => `^${root}/(${some.join('|')})/[^/]+$`;
  return [
    ...folders.map((folder, index) => ({
      name: 'folders-import-downwards',
      severity: 'error',
      from: { path: filesOf([folder]) },
      to: { path: `^${root}/`, pathNot: filesOf(folders.slice(0, index + 1)) },
    })),
    {
      name: 'folders-are-listed',
      comment: 'Give a new folder its place in the order, in .dependency-cruiser.cjs.',
      severity: 'error',
      from: {},
      to: { path: `^${root}/[^/]+/`, pathNot: filesOf(folders) },
    },
  ];
}

const features = (names) => names.split(' ').map((name) => `features/${name}`);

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
      name: 'only-apps-know-nest',
      severity: 'error',
      from: { path: '^(libs|projections)/' },
      to: { path: 'node_modules/@nestjs/' },
    },
    {
      name: 'apps-stand-apart',
      comment: 'Only the command line imports other apps, since it starts them.',
      severity: 'error',
      from: { path: '^apps/(server|worker)/' },
      to: { path: '^apps/', pathNot: '^apps/$1/' },
    },
    // A query reads only the views of its own folder and of those before it.
    ...inOrder('projections', [
      ...'access timeline merkle-tree piece-kinds piece-links revisions agents runs tools queues scheduling'.split(' '),
      ...'evaluations trials releases proposals notices'.split(' '),
    ]),
    {
      name: 'views-load-no-routes',
      comment: "A rebuild's threads load every projection.ts, and the routes' schemas would slow their start.",
      severity: 'error',
      from: { path: '^projections/all' },
      to: { path: '^libs/api/', reachable: true },
    },
    {
      name: 'features-meet-at-their-modules',
      comment: "Import what another feature's NAME.module.ts exports, and no other file of it.",
      severity: 'error',
      from: { path: '^apps/server/features/([^/]+)/' },
      to: { path: '^apps/server/features/', pathNot: ['^apps/server/features/$1/', '\\.module\\.ts$'] },
    },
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
      to: { path: '^libs/domain/[^/]+/', pathNot: inSlices(slices) },
    },
    ...inOrder('apps/server', [
      ...'config discovery content workspaces bus timers outbox http metrics'
        .split(' ')
        .map((name) => `platform/${name}`),
      ...['platform', 'maintenance'],
      ...features(
        'access tools revisions runs traces scheduling evaluations trials releases proposals audit notices agents assistant',
      ),
    ]),
    ...inOrder('apps/cli', [
      ...['base/output', 'base'],
      ...features('access agents revisions tools runs scheduling evaluations trials releases proposals audit notices'),
      ...['server', 'demo/stage', 'demo/chapters', 'demo'],
    ]),
    // A view stands above those that it shows inside itself, as the builder does the assistant's panel.
    ...inOrder('apps/console', [
      ...['base/styles', 'base/api', 'base/ui'],
      ...features('access agents tools scheduling evaluations trials releases proposals runs revisions audit notices'),
      'shell',
    ]),
    {
      name: 'domain-is-pure',
      comment: "Decisions, and what they are built from, do no I/O. A rollout's bucket needs only SHA-256.",
      severity: 'error',
      from: { path: '^libs/(domain|configuration|statistics)/', pathNot: '^libs/domain/runs/bucket\\.ts$' },
      to: {
        pathNot: [
          '^libs/(domain|configuration|statistics)/',
          'node_modules/(zod|diff|node-diff3|croner|canonicalize)/',
        ],
        dependencyTypesNot: ['type-only'],
      },
    },
    {
      name: 'console-uses-only-the-api',
      severity: 'error',
      from: { path: '^apps/console/' },
      to: {
        path: '^(apps/(?!console/)|projections/|libs/(?!api/(?!routes)|configuration/|example-file/|statistics/|transcripts/|wording/))',
        dependencyTypesNot: ['type-only'],
      },
    },
    { name: 'imports-resolve', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$|^libs/domain/testing/' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['revline-source', 'import', 'node', 'default'],
    },
  },
};
