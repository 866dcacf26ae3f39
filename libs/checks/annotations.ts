/** What OpenAPI, editors and model providers put in a schema, and which constrains no value. */
const ANNOTATIONS = new Set(
  `components discriminator example externalDocs xml
  defaultSnippets deprecationMessage enumDescriptions enumNames errorMessage markdownDescription markdownEnumDescriptions
  propertyOrder propertyOrdering`.split(/\s+/),
);

/** Takes Ajv's warnings. Any other unknown keyword may be a misspelt one, which would pass every output. */
export function refuseUnlessAnnotation(warning: unknown): void {
  const message = String(warning);
  if (!message.startsWith('strict mode:')) return;
  const keyword = /unknown keyword: "([^]*)"$/.exec(message)?.[1] ?? '';
  if (!/^x-/i.test(keyword) && !ANNOTATIONS.has(keyword)) throw new Error(message);
}
