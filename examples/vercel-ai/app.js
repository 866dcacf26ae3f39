// An agent on the Vercel AI SDK. Revline says which revision to use, and keeps the record.
//   REVLINE_TOKEN=… MODEL_URL=http://127.0.0.1:8080/v1 node app.js Ann 'Where is order 2001?'
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, tool } from 'ai';
import { Revline } from 'revline-sdk';
import { z } from 'zod';

const [customer, input] = process.argv.slice(2);
const provider = createOpenAICompatible({
  name: 'models',
  baseURL: process.env.MODEL_URL,
  apiKey: process.env.MODEL_KEY,
});
const findOrder = tool({
  description: 'Looks up an order',
  inputSchema: z.object({ order: z.number() }),
  execute: async ({ order }) => ({ order, status: 'shipped' }),
});

const revline = new Revline();
const answer = await revline.run('orders', { input, variables: { customer }, user: customer }, async (run) => {
  const result = await generateText({
    ...run.config.parameters,
    model: provider(run.config.model),
    system: run.instructions,
    prompt: input,
    tools: { findOrder },
    stopWhen: stepCountIs(5),
  });
  run.record(result.response.messages, result.totalUsage);
  revline.score(
    run.id,
    'looked-up',
    result.steps.some((step) => step.toolCalls.length > 0),
  );
  return result.text;
});
console.log(answer);
await revline.close();
