// An application that runs its own agent. Revline says which configuration to use, and keeps the record.
//   REVLINE_TOKEN=… node app.js refund-desk "Where is order 2001?"
import { createClient } from 'revline/client';

const [agent, question] = process.argv.slice(2);
const revline = createClient({
  url: process.env.REVLINE_URL ?? 'http://127.0.0.1:7450',
  token: process.env.REVLINE_TOKEN,
});

// Call your own model here. Its tools are the MCP server at `claim.gateway`.
async function answer(config, input) {
  return `(${config.title ?? agent}) You asked: ${input}`;
}

// One call requests the run and starts it. The lease outlasts the work, so it needs no heartbeats.
const claim = await revline.requestRun({ agent, input: question, claim: true, leaseSeconds: 300 });
const held = { run: claim.id, lease: claim.lease };
try {
  const output = await answer(claim.config, claim.input);
  const steps = [
    { role: 'user', content: question },
    { role: 'assistant', content: output },
  ];
  await revline.recordSteps({ ...held, steps });
  await revline.finishRun({ ...held, outcome: 'completed', output });
  console.log(`Revision ${claim.revision}: ${output}`);
} catch (error) {
  await revline.finishRun({ ...held, outcome: 'failed', output: error.message });
  throw error;
}
