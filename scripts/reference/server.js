import 'reflect-metadata';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { routeGroups } from '#libs/api/routes';
import { grantOf, Role } from '#libs/domain/access/roles';
import { PROBLEM_STATUS } from '#libs/domain/kernel/refusal';
import { AppModule } from '../../dist/apps/server/app.module.js';
import { Endpoints } from '../../dist/apps/server/platform/bus/endpoints.js';
import { releaseNode, takeNode } from '../../dist/apps/server/platform/config/node.js';
import { createAdapter } from '../../dist/apps/server/platform/http/adapter.js';
import { Metrics } from '../../dist/apps/server/platform/metrics/metrics.js';
import { PlatformModule } from '../../dist/apps/server/platform/platform.module.js';
import { code, table } from './markdown.js';

// Permissions and metrics are declared by the features, so this puts a server together. It never listens.
const data = mkdtempSync(join(tmpdir(), 'revline-reference-data-'));
const node = await takeNode({ data, logLevel: 'silent' });
const modules = { module: AppModule, imports: [PlatformModule.on(node)] };
const app = await NestFactory.create(modules, await createAdapter(node), { logger: false, bodyParser: false });
await app.init();
const [endpoints, metrics] = [app.get(Endpoints), app.get(Metrics).registry.getMetricsAsArray()];
await app.close();
await releaseNode(node);
rmSync(data, { recursive: true });

function callersOf(route) {
  if (route.signed) return 'whoever has its secret';
  if (route.atRoot) return 'admin of `default`';
  const { command, query } = endpoints.of(route);
  const grants = [(command ?? query).permission].flat().map(grantOf);
  const roles = Role.options.filter((role) => role === 'admin' || grants.some(({ roles }) => roles.includes(role)));
  const who = roles.length === Role.options.length ? 'any member' : roles.join(', ');
  return grants.every(({ wholeWorkspace }) => wholeWorkspace) ? `${who} (unscoped)` : who;
}

export const routesPage = () => [
  '# Routes',
  'A path stands under `/v1/workspaces/{workspace}`, unless it begins with `/v1`. A running server has the fields of each\n' +
    'route at `/docs` and `/openapi.json`, and [the API](../api.md) has what they share. The name is that of its method in\n' +
    'the typed client. The roles are those that may call it at all: what you send, such as `activate`, can need more.',
  ...Object.entries(routeGroups).flatMap(([heading, group]) => [
    `## ${heading}`,
    table(
      ['Route', 'Name', 'Does', 'Who may call it'],
      Object.entries(group).map(([name, route]) => [
        code(`${route.method} ${route.atRoot ? '/v1' : ''}${route.path}`),
        code(name),
        route.summary,
        callersOf(route),
      ]),
    ),
    ...Object.entries(group).flatMap(([name, { description }]) => (description ? [`### ${name}`, description] : [])),
  ]),
];

export const metricsPage = () => [
  '# Metrics',
  "`/metrics` is in Prometheus's format, and takes the token of an admin of `default`. Scrape each node.",
  table(
    ['Metric', 'Type', 'Labels', 'Meaning'],
    metrics.map(({ name, type, labelNames, help }) => [code(name), type, labelNames.map(code).join(', '), help]),
  ),
];

export function problemsPage() {
  const source = readFileSync('libs/domain/kernel/refusal.ts', 'utf8');
  const meaningOf = (name) => {
    const [, comment] = new RegExp(`/\\*\\* (.+) \\*/\\s+'?${name}'?: \\d`).exec(source) ?? [];
    if (!comment) throw new Error(`The problem code ${name} needs a comment of one line above it.`);
    return comment;
  };
  return [
    '# Problem codes',
    'Each [refusal](../api.md#problems) has one of these as its `code`.',
    table(
      ['Status', 'Code', 'Meaning'],
      Object.entries(PROBLEM_STATUS).map(([name, status]) => [status, code(name), meaningOf(name)]),
    ),
  ];
}
