import { z } from 'zod';
import { Configuration } from '#libs/configuration/schema';
import { EVENTS, VERSIONS } from '#libs/domain/events';
import { fullPath, SIGNATURE_HEADERS } from './address.js';
import { ShortText } from './fields.js';
import { Problem } from './problem.js';
import type { Route } from './route.js';
import { Report } from './routes/reports.js';
import { routeGroups } from './routes.js';
import { streamItems } from './server-sent.js';

type Json = Record<string, unknown>;

/** Client generators refuse the schema of a tuple. Ours hold items of one kind, so a list of that length says the same. */
function tupleAsList({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  const { prefixItems } = jsonSchema;
  if (!prefixItems) return;
  delete jsonSchema.prefixItems;
  Object.assign(jsonSchema, { items: prefixItems[0], minItems: prefixItems.length, maxItems: prefixItems.length });
}

/** Converts schemas, and gathers the named ones as components. */
class Components {
  readonly schemas: Json = {};

  convert(schema: z.ZodType): Json {
    // As a field, so that a named schema becomes a reference even at the top.
    const converted = z.toJSONSchema(z.object({ it: schema }), {
      io: 'input',
      unrepresentable: 'any',
      override: tupleAsList,
    });
    const { properties, $defs } = JSON.parse(
      JSON.stringify(converted).replaceAll('#/$defs/', '#/components/schemas/'),
    ) as {
      properties: { it: Json };
      $defs?: Record<string, Json>;
    };
    for (const [name, named] of Object.entries($defs ?? {})) this.add(name, named);
    return properties.it;
  }

  /** Each member of a union gets a name, since client generators make a class of it, and can lose one that has none. */
  private add(name: string, { oneOf, ...schema }: Json): void {
    const members = (oneOf as Json[] | undefined)?.map((member, index) => {
      this.schemas[`${name}.${index}`] = member;
      return { $ref: `#/components/schemas/${name}.${index}` };
    });
    this.schemas[name] = { ...schema, oneOf: members };
  }
}

export function openApiDocument(version: string): Json {
  const components = new Components();
  components.convert(Configuration);
  components.convert(Report);
  for (const [type, { about }] of Object.entries(EVENTS)) {
    const versions = VERSIONS.get(type)!.map(({ data, seals }, index) =>
      z.object({ type: z.literal(type), version: z.literal(index + 1), data, seals }),
    );
    const entry = versions.length > 1 ? z.union(versions) : versions[0]!;
    components.schemas[`Event.${type}`] = components.convert(entry.describe(about));
  }
  const paths: Record<string, Json> = {};
  for (const [tag, group] of Object.entries(routeGroups)) {
    for (const [operationId, route] of Object.entries<Route>(group)) {
      (paths[fullPath(route)] ??= {})[route.method.toLowerCase()] = {
        operationId,
        tags: [tag],
        summary: route.summary,
        description: route.description,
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
  const key = ShortText.optional().describe('A repeat with the same key changes nothing, and gets the same ids.');
  return [
    ...parameters('path', {
      workspace: fullPath(route).includes('{workspace}')
        ? z
            .string()
            .min(1)
            .meta({ examples: ['default'] })
        : undefined,
      ...route.params,
    }),
    ...parameters('query', route.query),
    ...parameters('header', {
      'If-Match': route.raw?.ifMatch,
      'If-None-Match': route.raw?.ifNoneMatch,
      'Last-Event-ID': route.raw?.lastEventId,
      'Idempotency-Key': route.method !== 'GET' && !route.signed ? key : undefined,
      ...Object.fromEntries(SIGNATURE_HEADERS.map((name) => [name, route.raw?.[name]?.optional()])),
    }),
  ];
}

function bodyOf({ body, raw, signed }: Route, components: Components): Json | undefined {
  if (signed) return { description: 'JSON, or any other text.', content: { 'application/json': { schema: {} } } };
  if (raw?.content)
    return { required: true, content: { 'application/octet-stream': { schema: components.convert(raw.content) } } };
  if (!body) return undefined;
  const schema = z.strictObject(body);
  return {
    required: !schema.safeParse({}).success,
    content: { 'application/json': { schema: components.convert(schema) } },
  };
}

/** One server-sent event, whose data is JSON. */
function messageOf(contentSchema: Json): Json {
  const data = { type: 'string', contentMediaType: 'application/json', contentSchema };
  return { type: 'object', properties: { id: { type: 'string' }, data }, required: ['data'] };
}

function responsesOf({ answer, media, status, signed, raw }: Route, components: Components): Json {
  const headers = {
    'Revline-Position': { description: 'The last position that the answer reflects.', schema: { type: 'integer' } },
  };
  const filled = answer instanceof z.ZodNullable ? (answer.unwrap() as z.ZodType) : answer;
  const nothing = raw?.ifNoneMatch ? 'It has not changed.' : 'Nothing to return.';
  const item = streamItems.get(answer);
  const schema = item ? messageOf(components.convert(item)) : components.convert(filled);
  const described = (description: string): Json => ({
    description,
    headers,
    content: { [media ?? 'application/json']: { schema } },
  });
  return {
    ...(answer instanceof z.ZodNull || status === 202
      ? {}
      : { 200: described(status ? 'It was already so.' : 'Done.') }),
    ...(signed && {
      200: { description: 'The answer that the sender expects to a test of the address, or to a form.' },
    }),
    ...(status ? { [status]: described('Done.') } : {}),
    ...(answer.safeParse(null).success ? { [raw?.ifNoneMatch ? 304 : 204]: { description: nothing, headers } } : {}),
    default: {
      description: 'A refusal.',
      content: { 'application/problem+json': { schema: components.convert(Problem) } },
    },
  };
}
