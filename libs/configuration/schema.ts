import { z } from 'zod';
import { isJsonObject } from './json.js';
import { LIMITS } from './limits.js';
import { Name } from './names.js';
import { VARIABLE_NAME } from './variables.js';

const ItemName = z.string().min(1).max(LIMITS.itemNameLength);

function listOf<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodArray<Item>> {
  return z.array(item).max(LIMITS.listItems).optional();
}

export const Severity = z.enum(['critical', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

/** Any JSON object, passed through untouched: z.record would drop a key named "__proto__". */
export const JsonObject = z
  .custom<Record<string, unknown>>(isJsonObject, 'Expected an object')
  .meta({ type: 'object' });

/** "provider:model", with a provider of the operator's. */
export const ModelName = ItemName.regex(/^[^:]+:./, 'Name a model as "provider:model"');

const ignoreCase = z.boolean().optional().describe('Upper and lower case are alike.');

export const Check = z
  .discriminatedUnion('kind', [
    z.strictObject({
      kind: z.enum(['contains', 'not-contains']).describe('What is checked.'),
      text: z.string().min(1).describe('The text to find in the output.'),
      ignoreCase,
    }),
    z.strictObject({
      kind: z.enum(['matches', 'not-matches']).describe('What is checked.'),
      pattern: z.string().min(1).describe('In RE2 syntax, found anywhere in the output.'),
      ignoreCase,
    }),
    z.strictObject({
      kind: z.literal('json-schema').describe('What is checked.'),
      schema: JsonObject.describe('The output must be JSON that fits it.'),
    }),
    z.strictObject({
      kind: z.enum(['tool-called', 'tool-not-called']).describe('What is checked.'),
      tool: ItemName.describe("The tool's name."),
    }),
  ])
  .meta({ id: 'Check' });
export type Check = z.infer<typeof Check>;

export const Criterion = z
  .strictObject({
    id: z.string().optional().describe('Given by the server. It follows from the text and the check.'),
    text: z.string().min(1).describe('What a good run does.'),
    severity: Severity.optional().describe('Defaults to medium.'),
    check: Check.optional().describe('Code that decides it, with no model.'),
    judge: ModelName.optional().describe(
      "Without a check or a judge: the operator's judge, or else an outside evaluator.",
    ),
    derived: z.boolean().optional().describe('Set by the server on an item of the "Success criteria" section.'),
  })
  .refine(({ check, judge }) => !check || !judge, 'A criterion has a check or a judge, not both');
export type Criterion = z.infer<typeof Criterion>;

export const AttachedFile = z.strictObject({
  name: ItemName.describe("The file's name."),
  file: z.string().min(1).max(LIMITS.itemNameLength).describe('The id that uploading the file gave.'),
});
export type AttachedFile = z.infer<typeof AttachedFile>;

export const Skill = z.strictObject({
  name: ItemName.describe("The skill's name."),
  description: z.string().optional().describe('When to use the skill.'),
  instructions: z.string().describe('How to carry it out.'),
  files: listOf(AttachedFile).describe('The files of the skill.'),
});
export type Skill = z.infer<typeof Skill>;

export const RunLimits = z.strictObject({
  seconds: z
    .int()
    .min(1)
    .max(30 * 86_400)
    .optional()
    .describe('How long a run may last.'),
  steps: z.int().min(1).max(1_000_000).optional().describe('How many steps it may report.'),
  credits: z.number().positive().max(1e9).optional().describe('How many credits it may use.'),
});
export type RunLimits = z.infer<typeof RunLimits>;

const NAME_RULE = `A variable's name is a letter, and then letters, digits, "_" and "-": ${LIMITS.nameLength} at most`;

export const Variables = z
  .record(
    z.string().refine((name) => name.length <= LIMITS.nameLength && VARIABLE_NAME.test(name)),
    z.string('A default is text, or null for none. Put a number in quotes').nullable(),
    { error: ({ code }) => (code === 'invalid_key' ? NAME_RULE : undefined) },
  )
  .refine((all) => Object.keys(all).length <= LIMITS.listItems, `The limit is ${LIMITS.listItems} variables`);

const Penalty = z.number().min(-2).max(2).optional();

/** They have the names that the AI SDK gives them. */
export const ModelParameters = z.strictObject({
  temperature: z.number().min(0).max(2).optional().describe('Higher values give more varied replies.'),
  maxOutputTokens: z.int().min(1).optional().describe('The most tokens in one reply.'),
  topP: z.number().min(0).max(1).optional().describe('Samples from the likeliest tokens, up to this probability.'),
  topK: z.int().min(0).optional().describe('Samples from this many likeliest tokens.'),
  presencePenalty: Penalty.describe('Discourages tokens that have appeared.'),
  frequencyPenalty: Penalty.describe('Discourages tokens by how often they have.'),
  seed: z.int().optional().describe('Makes sampling repeatable, where the model can.'),
  stopSequences: listOf(z.string().min(1)).describe('Texts that end a reply.'),
  reasoningEffort: ItemName.optional().describe('In the word of the provider, such as "low".'),
});
export type ModelParameters = z.infer<typeof ModelParameters>;

export const Configuration = z
  .strictObject({
    title: z.string().optional().describe('A name for people to read.'),
    description: z.string().optional().describe('What the agent is for.'),
    instructions: z.string().regex(/\S/, 'Instructions must not be empty').describe('The system prompt.'),
    variables: Variables.optional().describe(
      'Defaults by name, or null where a run must give a value. Each takes the place of {{name}} in the instructions.',
    ),
    model: z
      .union([z.string(), z.array(z.string()).max(LIMITS.listItems)], { error: 'Expected text, or a list of texts' })
      .optional()
      .describe('Any text, or a list in order of preference. Revline reads "provider:model".'),
    parameters: ModelParameters.optional().describe('For each call of the model.'),
    tools: listOf(ItemName).describe(
      'The tools that it may call. A missing list is not an empty one: some workers read it as "all tools".',
    ),
    gates: listOf(ItemName).describe('Tools that wait for approval.'),
    queues: listOf(Name).describe('Queues that this revision consumes.'),
    limits: RunLimits.optional().describe('A run that passes one of these fails.'),
    criteria: listOf(Criterion).describe('What runs are judged by.'),
    files: listOf(AttachedFile).describe('The attached files.'),
    skills: listOf(Skill).describe('Further instructions, each with a name.'),
    extra: JsonObject.optional().describe('Fields that are kept, hashed and compared, but not acted on.'),
  })
  .meta({ id: 'Configuration' });
export type Configuration = z.infer<typeof Configuration>;
