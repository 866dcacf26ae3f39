// Loaded only by the checks' own thread: what a user's pattern or schema costs cannot be told by reading it.
import { Ajv, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import { longIntegersIn } from '#libs/configuration/json';
import type { Check } from '#libs/configuration/schema';
import { findPlain, type Finding, isPlain, type Subject, textOf } from './plain.js';

export type Compiled = (subject: Subject) => Finding;

/** Throws if the pattern or the schema is not valid. */
export function compile(check: Check): Compiled {
  if (isPlain(check)) return (subject) => findPlain(check, subject);
  switch (check.kind) {
    case 'matches':
    case 'not-matches': {
      const pattern = linearPattern(check.pattern, check.ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
      return ({ output }) => {
        const found = pattern.test(textOf(output));
        const reason = `The output ${found ? 'matches' : 'does not match'} the pattern.`;
        return { passed: found === (check.kind === 'matches'), reason };
      };
    }
    case 'json-schema':
      return compileSchema(check.schema);
  }
}

function linearPattern(pattern: string, flags = 0): RE2JS {
  return RE2JS.compile(RE2JS.translateRegExp(pattern), flags);
}

/** What OpenAPI, editors and model providers put in a schema, and which constrains no value. */
const ANNOTATIONS = new Set(
  `components discriminator example externalDocs xml
  defaultSnippets deprecationMessage enumDescriptions enumNames errorMessage markdownDescription markdownEnumDescriptions
  propertyOrder propertyOrdering`.split(/\s+/),
);

/** Takes Ajv's warnings. Any other unknown keyword may be a misspelt one, which would pass every output. */
function refuseUnlessAnnotation(warning: unknown): void {
  const message = String(warning);
  if (!message.startsWith('strict mode:')) return;
  const keyword = /unknown keyword: "([^]*)"$/.exec(message)?.[1] ?? '';
  if (!/^x-/i.test(keyword) && !ANNOTATIONS.has(keyword)) throw new Error(message);
}

const AJV_OPTIONS: Options = {
  strict: false,
  strictSchema: 'log',
  validateFormats: false,
  ownProperties: true,
  logger: { log: () => undefined, warn: refuseUnlessAnnotation, error: () => undefined },
  code: { regExp: Object.assign((pattern: string) => linearPattern(pattern), { code: 'linearPattern' }) },
};

function compileSchema(schema: Record<string, unknown>): Compiled {
  if (schema.$async) throw new Error('"$async" is no part of JSON Schema');
  const isDraft7 = typeof schema.$schema === 'string' && schema.$schema.includes('draft-07');
  // An instance remembers each schema by its $id, so users must not share one.
  const validate = new (isDraft7 ? Ajv : Ajv2020)(AJV_OPTIONS).compile(schema);
  const ofSchema = longIntegersIn(JSON.stringify(schema));
  return ({ output }) => {
    let value = output;
    try {
      if (typeof output === 'string' && schema.type !== 'string') value = JSON.parse(output);
    } catch {
      return { passed: false, reason: 'The output is not JSON.' };
    }
    const [error] = validate(value) ? [] : (validate.errors ?? []);
    const long = value === output ? [] : longIntegersIn(output as string);
    requireToldApart(long, error?.keyword === 'uniqueItems' ? [...long, ...ofSchema] : ofSchema);
    if (!error) return { passed: true, reason: 'The output matches the schema.' };
    // Named by its place in the schema: a path in the output could quote the output.
    return {
      passed: false,
      reason: `The output does not match the schema at ${error.schemaPath}: ${error.message}.`,
    };
  };
}

/** A schema is checked on doubles, so it has no verdict where that would take two long integers for one. */
function requireToldApart(integers: string[], comparedWith: string[]): void {
  const others = new Map(comparedWith.map((digits) => [Number(digits), digits]));
  if (integers.some((digits) => (others.get(Number(digits)) ?? digits) !== digits))
    throw new Error('The output has an integer that is too long to compare exactly. Have the agent put it in quotes');
}
