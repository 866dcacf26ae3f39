import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';
import { SentConfiguration } from '#libs/api/fields';
import { routes, type Routes } from '#libs/api/routes';
import { Configuration, JsonObject } from '#libs/configuration/schema';
import { type Caller, may } from '#libs/domain/access/caller';
import type { CommandDefinition, Endpoint, QueryDefinition } from '../../platform/bus/endpoint.js';
import { Endpoints } from '../../platform/bus/endpoints.js';
import { portableSchema } from './portable-schema.js';

type Name = keyof Routes;

/**
 * Chosen one by one, since every tool costs its model attention. Each must keep to the caller's scope, and give out
 * no secret. Approving, promoting and wiring are left to people.
 */
const OFFERED: Name[] = [
  ...(['getMe', 'getPolicy', 'listTools', 'listAgents', 'getAgent'] as const),
  ...(['getActiveRevision', 'listRevisions', 'getRevision', 'diffRevision'] as const),
  ...(['listRuns', 'getRun', 'listSteps', 'listCalls', 'listWrites', 'listApprovals'] as const),
  ...(['getRunEvaluation', 'getEvaluations', 'compareRevisions', 'getGuard'] as const),
  ...(['listEvents', 'getBlame', 'getPostmortemMarkdown'] as const),
  ...(['forkRevision', 'saveRevision', 'abandonDraft', 'requestTestRun', 'startTrial', 'getTrialReport'] as const),
  ...(['proposeFromRun', 'proposeForAgent', 'listProposals', 'getProposal', 'replyToProposal'] as const),
  ...(['previewActivation', 'activateRevision', 'rollBack', 'pauseAgent', 'resumeAgent', 'stopAgent'] as const),
];

/** A claim gives out a gateway token. The schema of examples is too long for the list, so a trial takes past runs. */
const WITHHELD_FIELDS = ['claim', 'leaseSeconds', 'execute', 'examples'];

/** Commands that only add. Any other may replace or end something, or set off real writes. */
const ADDITIVE: Name[] = ['proposeFromRun', 'proposeForAgent', 'replyToProposal', 'saveRevision', 'startTrial'];
const ADDITIVE_UNLESS_OPERATOR: Name[] = ['forkRevision', 'requestTestRun'];

/** Its schema takes 2 KB, so the tools of proposals only refer to it. */
const SPELL_OUT_CONFIGURATION: Name[] = ['saveRevision', 'forkRevision'];
const AS_IT_IS_SAVED = JsonObject.describe('A whole configuration, with the fields that saveRevision takes.');

export interface AssistantTool {
  name: Name;
  endpoint: Endpoint;
  input: z.ZodObject;
  /** Made when it is first listed. */
  schema?: Tool['inputSchema'];
}

function definitionOf(endpoint: Endpoint): CommandDefinition | QueryDefinition {
  return 'command' in endpoint ? endpoint.command : endpoint.query;
}

/** A tool's schema must stand alone, so a configuration is spelt out where OpenAPI refers to it. */
function schemaOf({ name: tool, input }: AssistantTool): Tool['inputSchema'] {
  const configuration = SPELL_OUT_CONFIGURATION.includes(tool) ? Configuration : AS_IT_IS_SAVED;
  const fields = Object.entries<z.ZodType>(input.shape).map(([name, field]): [string, z.ZodType] => {
    if (field === SentConfiguration) return [name, configuration];
    const isOptional = field instanceof z.ZodOptional && field.unwrap() === SentConfiguration;
    return [name, isOptional ? configuration.optional() : field];
  });
  const object = z.strictObject(Object.fromEntries(fields));
  const schema = portableSchema(z.toJSONSchema(object, { io: 'input', unrepresentable: 'any' }));
  const config = schema.properties?.config;
  // Its fields are explained once, where it is saved.
  if (schema.properties && config && tool === 'forkRevision') schema.properties.config = withoutDescriptions(config);
  return schema as Tool['inputSchema'];
}

function withoutDescriptions<Schema>(schema: Schema): Schema {
  const omit = (key: string, value: unknown): unknown =>
    key === 'description' && typeof value === 'string' ? undefined : value;
  return JSON.parse(JSON.stringify(schema, omit)) as Schema;
}

/** Each has the name of its operation in the OpenAPI document. */
@Injectable()
export class AssistantTools implements OnModuleInit {
  readonly byName = new Map<string, AssistantTool>();

  constructor(@Inject(Endpoints) private readonly endpoints: Endpoints) {}

  onModuleInit(): void {
    for (const name of OFFERED) {
      const endpoint = this.endpoints.of(routes[name]);
      const fields = Object.entries((endpoint.route.input as z.ZodObject).shape);
      const input = z.strictObject(Object.fromEntries(fields.filter(([field]) => !WITHHELD_FIELDS.includes(field))));
      this.byName.set(name, { name, endpoint, input });
    }
  }

  /** Those that the caller can use. The hints say what a call can do at this caller's role. */
  describe(caller: Caller, hidesSource: boolean): Tool[] {
    return [...this.byName.values()].flatMap((tool) => {
      const { name, endpoint } = tool;
      const { permission, needsSource } = definitionOf(endpoint);
      if (![permission].flat().some((each) => may(caller, each)) || (needsSource && hidesSource)) return [];
      const inputSchema = (tool.schema ??= schemaOf(tool));
      const readOnlyHint = 'query' in endpoint;
      const isAdditive =
        ADDITIVE.includes(name) || (ADDITIVE_UNLESS_OPERATOR.includes(name) && !may(caller, 'operate'));
      const annotations = { readOnlyHint, destructiveHint: !readOnlyHint && !isAdditive };
      return [{ name, description: endpoint.route.summary, inputSchema, annotations }];
    });
  }
}
