import { z } from 'zod';
import { Configuration } from '#libs/configuration/schema';
import { EVENTS } from '#libs/domain/events';
import { Problem } from './problem.js';
import { fullPath, type Route, SIGNATURE_HEADERS } from './route.js';
import { routeGroups } from './routes.js';

type Json = Record<string, unknown>;

/** Converts schemas, and gathers the named ones as components. */
class Components {
  readonly schemas: Json = {};

  convert(schema: z.ZodType): Json {
    // As a field, so that a named schema becomes a reference even at the top.
    const converted = z.toJSONSchema(z.object({ it: schema }), { io: 'input', unrepresentable: 'any' });
    const { properties, $defs } = JSON.parse(
      JSON.stringify(converted).replaceAll('#/$defs/', '#/components/schemas/'),
    ) as {
      properties: { it: Json };
      $defs?: Json;
    };
    Object.assign(this.schemas, $defs);
    return properties.it;
  }
}

export function openApiDocument(version: string): Json {
  const components = new Components();
  components.convert(Configuration);
  for (const [type, { about, version, data, seals }] of Object.entries(EVENTS)) {
    const entry = z.object({ type: z.literal(type), version: z.literal(version), data, seals });
    components.schemas[`Event.${type}`] = components.convert(entry.describe(about));
  }
  const paths: Record<string, Json> = {};
  for (const [tag, group] of Object.entries(routeGroups)) {
    for (const [operationId, route] of Object.entries<Route>(group)) {
      (paths[fullPath(route)] ??= {})[route.method.toLowerCase()] = {
        operationId,
        tags: [tag],
        summary: route.summary,
        security: route.signed && [],
        parameters: parametersOf(route, components),
        requestBody: bodyOf(route, components),
        responses: responsesOf(route, components),
      };
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Revline',
      version,
      description: 'The system of record for live AI agents.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
    security: [{ token: [] }],
    paths,
    components: { schemas: components.schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function parametersOf(route: Route, components: Components): Json[] {
  const parameters = (place: string, shape: Record<string, z.ZodType | undefined> = {}): Json[] =>
    Object.entries(shape).flatMap(([name, schema]) => {
      if (!schema) return [];
      const required = place === 'path' || !schema.safeParse(undefined).success;
      return [{ name, in: place, required, description: schema.description, schema: components.convert(schema) }];
    });
  const key = z.string().optional().describe('A repeat with the same key changes nothing, and gets the same ids.');
  return [
    ...parameters('path', {
      workspace: fullPath(route).includes('{workspace}') ? z.string().default('default') : undefined,
      ...route.params,
    }),
    ...parameters('query', route.query),
    ...parameters('header', {
      'If-Match': route.raw?.ifMatch,
      'Last-Event-ID': route.raw?.lastEventId,
      'Idempotency-Key': route.method === 'POST' && !route.signed ? key : undefined,
      ...Object.fromEntries(SIGNATURE_HEADERS.map((name) => [name, route.raw?.[name]])),
    }),
  ];
}

function bodyOf({ body, raw, signed }: Route, components: Components): Json | undefined {
  if (signed) return { content: { 'application/json': { schema: {} }, 'text/plain': { schema: { type: 'string' } } } };
  if (raw?.content)
    return { required: true, content: { 'application/octet-stream': { schema: components.convert(raw.content) } } };
  if (!body) return undefined;
  const schema = z.strictObject(body);
  return {
    required: !schema.safeParse({}).success,
    content: { 'application/json': { schema: components.convert(schema) } },
  };
}

function responsesOf({ answer, media, status }: Route, components: Components): Json {
  const headers = {
    'Revline-Position': { description: 'The last position that the answer reflects.', schema: { type: 'integer' } },
  };
  const filled = answer instanceof z.ZodNullable ? (answer.unwrap() as z.ZodType) : answer;
  const described = (description: string): Json => ({
    description,
    headers,
    content: { [media ?? 'application/json']: { schema: components.convert(filled) } },
  });
  return {
    ...(answer instanceof z.ZodNull || status === 202
      ? {}
      : { 200: described(status ? 'It was already so.' : 'Done.') }),
    ...(status ? { [status]: described('Done.') } : {}),
    ...(answer.safeParse(null).success ? { 204: { description: 'Nothing to return.', headers } } : {}),
    default: {
      description: 'A refusal.',
      content: { 'application/problem+json': { schema: components.convert(Problem) } },
    },
  };
}
