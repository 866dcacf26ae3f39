// Spans in the GenAI conventions, for what no recorded trace shows.
const START = Date.parse('2027-01-01T00:00:00Z');

/** The number is its id, and the second in which it runs. */
export const span = (at: number, attributes = {}) => ({
  spanId: at.toString(16).padStart(16, '0'),
  name: `span ${at}`,
  startTimeUnixNano: `${START + at * 1000}000000`,
  endTimeUnixNano: `${START + at * 1000 + 500}000000`,
  attributes,
});

export const said = (role: string, content: string) => ({ role, parts: [{ type: 'text', content }] });

export const chat = (at: number, input: object[], output: object[]) =>
  span(at, {
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'gpt-4o',
    'gen_ai.input.messages': JSON.stringify(input),
    'gen_ai.output.messages': JSON.stringify(output),
    'gen_ai.usage.input_tokens': 100,
    'gen_ai.usage.output_tokens': 10,
  });

const keyValues = (attributes: object) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: value } : { stringValue: String(value) },
  }));

/** An export in OTLP's JSON. Each span needs its `traceId`. */
export const exported = (
  spans: object[],
  resource: object = { 'revline.agent': 'refunds', 'revline.revision': '1' },
) => ({
  resourceSpans: [
    {
      resource: { attributes: keyValues(resource) },
      scopeSpans: [
        {
          spans: spans.map(({ attributes, error, ...rest }) => ({
            ...rest,
            attributes: keyValues(attributes),
            ...(error !== undefined && { status: { code: 2, message: error } }),
          })),
        },
      ],
    },
  ],
});
