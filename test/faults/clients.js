import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { ProblemError } from '#libs/api/client';

const agent = 'invoices';
const queue = 'invoices';
const PATIENCE_MILLISECONDS = 3000;
const MOST_ATTEMPTS = 6;

/** One agent with a schedule, a webhook and a queue. Gives the webhook. */
export async function wire(admin) {
  await admin.createQueue({ name: queue });
  await admin.createAgent({ name: agent, config: { instructions: 'First.', queues: [queue] } });
  await admin.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
  await admin.createSchedule({ agent, cron: '* * * * * *', overlap: 'allow' });
  return admin.createTrigger({ agent, kind: 'webhook' });
}

function deliver(client, webhook, marker, options) {
  const [content, now] = [Buffer.from(JSON.stringify({ delivery: marker })), new Date()];
  const headers = {
    'webhook-id': marker,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': new Webhook(webhook.secret).sign(marker, now, content),
  };
  return client.deliverWebhook({ trigger: webhook.id, content, ...headers }, options);
}

/** What a client can send, each with what the checker needs of its answer. */
const CALLS = {
  request: async (client, { marker }, options) => {
    const { id } = await client.requestRun({ agent, input: { request: marker } }, options);
    return { id };
  },
  delivery: async (client, { marker, webhook }, options) => ({
    id: (await deliver(client, webhook, marker, options)).run,
  }),
  case: async (client, { marker }, options) => {
    const { id } = await client.addCase({ queue, input: { case: marker } }, options);
    return { id };
  },
  activation: async (client, { marker }, options) => {
    const config = { instructions: marker, queues: [queue] };
    return { id: (await client.forkRevision({ agent, config, activate: true }, options)).number };
  },
  claim: async (client, _, options) => {
    const run = await client.claimRun({ leaseSeconds: 5 }, options);
    return run && { id: run.id, revision: run.revision, lease: run.lease };
  },
  finish: async (client, { marker, run: { id, lease } }, options) => {
    await client.finishRun({ run: id, lease, outcome: 'completed', output: marker }, options);
    return { id };
  },
  read: async (client, _, options) => ({ revision: (await client.getActiveRevision({ agent }, options)).number }),
};

const MIX = ['request', 'delivery', 'case', 'activation', 'claim', 'claim', 'claim', 'read', 'read', 'read'];

/** Clients that send each attempt to any node, and keep their own record of what they were told. */
export class Clients {
  attempts = [];
  /** Answers that no fault excuses, such as a 500. */
  surprises = [];
  #commands = 0;

  constructor(nodes, webhook, random) {
    Object.assign(this, { nodes, webhook, random });
  }

  async run(signal) {
    while (!signal.aborted) {
      const kind = this.#anyOf(MIX);
      const answer = await this.#command(kind);
      // Some runs are left for their leases to lapse.
      if (kind === 'claim' && answer && this.random() < 0.95) await this.#command('finish', answer);
    }
  }

  #anyOf(items) {
    return items[Math.floor(this.random() * items.length)];
  }

  /** Mostly tries again after a failure, and sometimes after a success too. */
  async #command(kind, run) {
    const command = { marker: `${kind}-${this.#commands++}`, webhook: this.webhook, run };
    let answer;
    for (let tried = 0; tried < MOST_ATTEMPTS; tried++) {
      const attempt = await this.#attempt(kind, command);
      this.attempts.push(attempt);
      answer ??= attempt.answer;
      if (attempt.outcome !== 'ok') await sleep(50);
      if (this.random() > (attempt.outcome === 'ok' ? 0.1 : 0.8)) break;
    }
    return answer;
  }

  async #attempt(kind, command) {
    const attempt = { kind, marker: command.marker, start: performance.now(), outcome: 'ok' };
    const options = {
      idempotencyKey: command.marker,
      signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
      onPosition: (position) => (attempt.position = position),
    };
    try {
      attempt.answer = await CALLS[kind](this.#anyOf(this.nodes).client, command, options);
    } catch (error) {
      const code = error instanceof ProblemError ? error.problem.code : undefined;
      const connectionFailed = error.name === 'TimeoutError' || error.cause !== undefined;
      attempt.outcome = ['store-unavailable', 'lease-lost'].includes(code) ? 'unwritten' : 'unknown';
      const diskFull = code === 'view-failed' && error.message.includes('disk is full');
      if (attempt.outcome === 'unknown' && code !== 'outcome-unknown' && !connectionFailed && !diskFull)
        this.surprises.push(`unexpected answer: ${command.marker} got ${code ?? error.name}: ${error.message}`);
    }
    return { ...attempt, end: performance.now() };
  }
}
