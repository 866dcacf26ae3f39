// A scripted stand-in for a model provider, on loopback. It speaks OpenAI's chat completions and responses, and
// Anthropic's messages.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline, Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { listedName } from '#libs/configuration/tool-names';

export type Api = 'openai-compatible' | 'openai' | 'anthropic';

export interface ModelRequest {
  api: Api;
  path: string;
  headers: IncomingHttpHeaders;
  /** The request's JSON, in its API's own form. */
  body: ReturnType<typeof JSON.parse>;
  /** When it arrived, by `performance.now()`. */
  at: number;
}

interface Completion {
  text?: string;
  reasoning?: string;
  /** A name such as `crm.refund` finds the tool offered for it. A string input goes as it is, as JSON text. */
  toolCalls?: { name: string; input: unknown }[];
  /** Structured output, sent in the way that the request asks for it. */
  object?: unknown;
  stop?: 'length' | 'refusal';
  /** Why it ended, in the API's own word, in place of the usual one. */
  reason?: string | null;
  inputTokens?: number;
}

interface Failure {
  status: number;
  headers?: Record<string, string>;
  message?: string;
}

/** `hang` never answers, `stall` stops in mid-body, `endless` never stops, `drop` hangs up, and `garbage` is HTML. */
export type Reply =
  Completion | Failure | { raw: string; status?: number } | 'hang' | 'stall' | 'endless' | 'drop' | 'garbage';
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** The token counts of every completion. */
export const USAGE = { inputTokens: 12, outputTokens: 7 };

const ERROR_TYPES: Record<number, [openai: string, anthropic: string]> = {
  400: ['invalid_request_error', 'invalid_request_error'],
  401: ['invalid_request_error', 'authentication_error'],
  404: ['invalid_request_error', 'not_found_error'],
  429: ['rate_limit_error', 'rate_limit_error'],
  529: ['server_error', 'overloaded_error'],
};

function errorBody(api: Api, { status, message = `Scripted failure ${status}` }: Failure) {
  const [openai, anthropic] = ERROR_TYPES[status] ?? ['server_error', 'api_error'];
  return api === 'anthropic'
    ? { type: 'error', error: { type: anthropic, message }, request_id: 'req_1' }
    : { error: { message, type: openai, param: null, code: null } };
}

function offeredTools({ api, body }: ModelRequest): { name: string; schema: Record<string, unknown> }[] {
  return (body.tools ?? []).map((tool: ModelRequest['body']) =>
    api === 'anthropic'
      ? { name: tool.name, schema: tool.input_schema }
      : { name: (tool.function ?? tool).name, schema: (tool.function ?? tool).parameters },
  );
}

const APIS: Record<string, Api> = {
  '/v1/chat/completions': 'openai-compatible',
  '/v1/responses': 'openai',
  '/v1/messages': 'anthropic',
};

const asText = (input: unknown) => (typeof input === 'string' ? input : JSON.stringify(input));

function isObjectText(text: string) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

/** What the real providers refuse, so that no test passes on a request that they would not take. */
function refusalOf(request: ModelRequest): Failure | undefined {
  const { api, path, headers, body } = request;
  const invalid = (message: string) => ({ status: 400, message });
  if (!(path in APIS)) return { status: 404 };
  const messages = body.messages ?? body.input;
  if (!body.model || !messages?.length) return invalid('model and messages are required');
  const calls = messages.flatMap((each) => each.tool_calls?.map((call) => call.function) ?? each);
  if (calls.some((call) => 'arguments' in call && !isObjectText(call.arguments))) {
    return invalid('Failed to parse tool call arguments as JSON');
  }
  if (/"pattern":"[^^]|"maxLength":\d{4}/.test(JSON.stringify([body.tools, body.response_format, body.text]))) {
    return invalid('Unable to generate parser for this template');
  }
  if (api === 'anthropic' && !(body.max_tokens && headers['anthropic-version'])) {
    return invalid('max_tokens and anthropic-version are required');
  }
  for (const { name, schema } of offeredTools(request)) {
    if (!/^[\w-]{1,64}$/.test(name)) return invalid('a tool name does not match ^[a-zA-Z0-9_-]{1,64}$');
    if (schema.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf) {
      return invalid('a tool schema must be an object, with no union at the top level');
    }
  }
}

function chatCompletion({ body }: ModelRequest, completion: Completion, id: number) {
  const { text, reasoning, toolCalls = [], stop, inputTokens = USAGE.inputTokens } = completion;
  const usual = toolCalls.length > 0 ? 'tool_calls' : 'stop';
  const { reason = stop ? { length: 'length', refusal: 'content_filter' }[stop] : usual } = completion;
  const calls = toolCalls.map(({ name, input }, at) => ({
    id: `call_${id}_${at}`,
    type: 'function',
    function: { name, arguments: asText(input) },
  }));
  const message = { role: 'assistant', content: text ?? null, reasoning_content: reasoning };
  return JSON.stringify({
    id: `chatcmpl-${id}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: body.model,
    choices: [
      { index: 0, message: calls.length > 0 ? { ...message, tool_calls: calls } : message, finish_reason: reason },
    ],
    usage: {
      prompt_tokens: inputTokens,
      completion_tokens: USAGE.outputTokens,
      total_tokens: inputTokens + USAGE.outputTokens,
    },
  });
}

function openaiResponse({ body }: ModelRequest, completion: Completion, id: number) {
  const { text, reasoning, toolCalls = [], stop, inputTokens = USAGE.inputTokens } = completion;
  const summary = [{ type: 'summary_text', text: reasoning }];
  const content = [{ type: 'output_text', text, annotations: [] }];
  const { reason = stop ? 'incomplete' : 'completed' } = completion;
  return JSON.stringify({
    id: `resp_${id}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: body.model,
    status: reason,
    incomplete_details: stop ? { reason: { length: 'max_output_tokens', refusal: 'content_filter' }[stop] } : null,
    output: [
      ...(reasoning === undefined
        ? []
        : [{ type: 'reasoning', id: `rs_${id}`, summary, encrypted_content: `sealed-${id}` }]),
      ...(text === undefined ? [] : [{ type: 'message', id: `msg_${id}`, role: 'assistant', content }]),
      ...toolCalls.map(({ name, input }, at) => ({
        type: 'function_call',
        id: `fc_${id}_${at}`,
        call_id: `call_${id}_${at}`,
        name,
        arguments: asText(input),
      })),
    ],
    usage: { input_tokens: inputTokens, output_tokens: USAGE.outputTokens },
  });
}

function anthropicMessage({ body }: ModelRequest, completion: Completion, id: number) {
  const { text, reasoning, toolCalls = [], stop, inputTokens = USAGE.inputTokens } = completion;
  const usual = toolCalls.length > 0 ? 'tool_use' : 'end_turn';
  const { reason = stop ? { length: 'max_tokens', refusal: 'refusal' }[stop] : usual } = completion;
  const message = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [
      ...(reasoning === undefined ? [] : [{ type: 'thinking', thinking: reasoning, signature: `signature-${id}` }]),
      ...(text === undefined ? [] : [{ type: 'text', text }]),
      ...toolCalls.map(({ name }, at) => ({ type: 'tool_use', id: `toolu_${id}_${at}`, name, input: at })),
    ],
    stop_reason: reason,
    stop_sequence: null,
    usage: { input_tokens: inputTokens, output_tokens: USAGE.outputTokens },
  };
  // Put in as text, so that a long integer keeps its digits.
  return JSON.stringify(message).replace(/"input":(\d+)/g, (_, at) => `"input":${asText(toolCalls[at].input)}`);
}

/** Puts a scripted completion in the terms of the request: its tools' names, and its way to ask for an object. */
function fitted(request: ModelRequest, completion: Completion): Completion {
  const names = offeredTools(request).map(({ name }) => name);
  const { object, toolCalls = [] } = completion;
  if (object !== undefined) {
    const isToolForced = ['any', 'tool'].includes(request.body.tool_choice?.type);
    return {
      ...completion,
      ...(isToolForced ? { toolCalls: [{ name: names[0], input: object }] } : { text: JSON.stringify(object) }),
    };
  }
  return { ...completion, toolCalls: toolCalls.map(({ name, input }) => ({ name: listedName(name), input })) };
}

function* spaces() {
  for (;;) yield ' '.repeat(65_536);
}

function send(response: ServerResponse, request: ModelRequest, reply: Reply, id: number) {
  const json = { 'content-type': 'application/json' };
  if (reply === 'hang') return;
  if (reply === 'drop') return response.destroy();
  if (reply === 'stall') return response.writeHead(200, json).write('{"id":');
  if (reply === 'garbage') return response.writeHead(200, { 'content-type': 'text/html' }).end('<html>Sign in</html>');
  if (reply === 'endless') return pipeline(Readable.from(spaces()), response.writeHead(200, json), () => {});
  if ('raw' in reply) return response.writeHead(reply.status ?? 200, json).end(reply.raw);
  if ('status' in reply) {
    return response
      .writeHead(reply.status, { ...json, ...reply.headers })
      .end(JSON.stringify(errorBody(request.api, reply)));
  }
  const bodyOf = { 'openai-compatible': chatCompletion, openai: openaiResponse, anthropic: anthropicMessage }[
    request.api
  ];
  response.writeHead(200, json).end(bodyOf(request, fitted(request, reply), id));
}

export class ModelServer {
  readonly requests: ModelRequest[] = [];
  /** Requests that are neither answered nor given up, and the most that there have been. */
  open = 0;
  mostOpen = 0;
  /** The provider's `baseUrl`, for any API. */
  baseUrl = '';
  /** Answers once the script has run out. */
  otherwise: Step = { status: 500, message: 'The script has run out' };
  readonly #steps: Step[] = [];

  readonly #server = createServer(async (incoming, response) => {
    this.mostOpen = Math.max(this.mostOpen, ++this.open);
    response.on('close', () => this.open--);
    const sent = await readText(incoming).catch(() => undefined);
    if (sent === undefined) return;
    const path = incoming.url!;
    const api = APIS[path];
    const request: ModelRequest = {
      api,
      path,
      headers: incoming.headers,
      body: JSON.parse(sent || '{}'),
      at: performance.now(),
    };
    const id = this.requests.push(request);
    const step = refusalOf(request) ?? this.#steps.shift() ?? this.otherwise;
    send(response, request, typeof step === 'function' ? await step(request) : step, id);
  });

  static async start() {
    const server = new ModelServer();
    await once(server.#server.listen(0, '127.0.0.1'), 'listening');
    server.baseUrl = `http://127.0.0.1:${(server.#server.address() as AddressInfo).port}/v1`;
    return server;
  }

  /** Queues the answers to the next requests, one each. */
  script(...steps: Step[]) {
    this.#steps.push(...steps);
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }
}
