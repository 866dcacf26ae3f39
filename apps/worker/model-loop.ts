import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { type LoopTool, runLoop } from '#libs/agent-loop/loop';
import { patiently } from '#libs/agent-loop/patience';
import { asStep } from '#libs/agent-loop/transcript';
import { CALL_RECEIPT, type CallReceipt } from '#libs/api/gateway';
import { isConnectorTool } from '#libs/configuration/names';
import { listedName } from '#libs/configuration/tool-names';
import type { Message, Usage } from '#libs/models/conversation';
import type { Models } from '#libs/models/models';
import { brief, READ_FILE } from './briefing.js';
import { GatewayClient, textOf } from './gateway-client.js';
import { type Ending, type Executor, failure, type HeldRun } from './held-run.js';
import { reliably } from './reliably.js';

/** For a configuration with no limit on steps, so that a model that goes in circles does not do so for ever. */
const DEFAULT_MODEL_CALLS = 100;
const FILE_NOT_KEPT = '(An attached file, which a transcript does not repeat.)';
const REPLY_NOT_KEPT = "(The connector's reply is not kept, since the agent does not record fixtures.)";

/** Runs the pinned configuration on its model, with the gateway's tools. */
export function modelLoop(models: Models, workspace: string): Executor {
  return async (run) => {
    const gateway = new GatewayClient(run.claim.gateway, run.signal);
    try {
      return await converse(run, gateway, models, workspace);
    } finally {
      await gateway.close();
    }
  };
}

async function converse(run: HeldRun, gateway: GatewayClient, models: Models, workspace: string): Promise<Ending> {
  const { client, signal } = run;
  const { config, input, instructions } = run.claim;
  if (!config) return failure('The configuration of this run was erased.');
  const { parameters } = config;
  const preferred = [config.model ?? []].flat();
  const model = preferred.find((each) => models.serves(workspace, each)) ?? preferred[0] ?? '';
  const briefing = await brief({ ...config, instructions: instructions ?? config.instructions }, (file) =>
    reliably(signal, (options) => client.downloadFile({ file, run: run.claim.id }, options)),
  );
  let isLastReplyTransient = false;

  const throughGateway = ({ name, description, inputSchema }: Tool): LoopTool<Ending> => ({
    // The transcript names a tool as the configuration and its checks do.
    name: config.tools?.find((tool) => listedName(tool) === name) ?? name,
    description,
    inputSchema,
    async run(args) {
      const result = await gateway.callTool(name, args);
      isLastReplyTransient = (result._meta?.[CALL_RECEIPT] as CallReceipt | undefined)?.transient ?? false;
      return { text: textOf(result), isError: result.isError };
    },
  });
  const forTranscript = (message: Message): Message => {
    if (message.role !== 'tool') return message;
    if (message.call.name === READ_FILE && !message.isError) return { ...message, text: FILE_NOT_KEPT };
    if (!isLastReplyTransient) return message;
    // The next result may be of a call that never reached the gateway.
    isLastReplyTransient = false;
    return { ...message, text: REPLY_NOT_KEPT };
  };

  const used = (usage: Usage) => ({
    credits: models.creditsFor(workspace, model, usage),
    // A provider that counts no tokens must not pass for a free one.
    usage: usage.inputTokens + usage.outputTokens > 0 ? { model, ...usage } : undefined,
  });

  const offered = config.tools?.some(isConnectorTool) ? await gateway.listTools() : [];
  const request: Message = { role: 'user', text: requestIn(input) };
  await run.record(asStep(request));
  let modelCalls = 0;
  return runLoop<Ending>({
    system: briefing.system,
    messages: [request],
    tools: [...offered.map(throughGateway), ...briefing.tools],
    signal,
    generate(prompt) {
      if (++modelCalls > (config.limits?.steps ?? DEFAULT_MODEL_CALLS))
        throw new Error(`The model had not answered after ${modelCalls - 1} calls. Set limits.steps to allow more.`);
      return patiently(() => models.generate({ ...prompt, parameters, workspace, model, signal }), signal);
    },
    onAnswer: ({ text }) => ({ end: { outcome: 'completed', output: text } }),
    record: (message, usage) => run.record(asStep(forTranscript(message)), usage && used(usage)),
  });
}

/** Providers refuse an empty message, and a scheduled run has no input. */
function requestIn(input: unknown): string {
  const text = typeof input === 'string' ? input : input === null ? '' : JSON.stringify(input);
  return text.trim() === '' ? 'Begin.' : text;
}
