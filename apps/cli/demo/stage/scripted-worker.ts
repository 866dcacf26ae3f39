import type { Claim, Run } from '#libs/api/routes/runs';
import { GatewayClient, textOf } from '../../../worker/gateway-client.js';
import { cyan } from '../../base/output/style.js';
import { print } from '../../base/output/terminal.js';
import type { Order } from './refunds.js';
import type { Stage } from './stage.js';

/** Stands in for a model. It uses the API as any worker does, and obeys one sentence of the pinned instructions. */
export class ScriptedWorker {
  constructor(
    private readonly stage: Stage,
    private readonly say = announce,
  ) {}

  async claim(): Promise<Claim> {
    const claim = await this.stage.client('scripted').claimRun();
    if (!claim) throw new Error('The scripted worker found no run to claim.');
    this.say(`starts on order ${(claim.input as Order).order}, pinned to revision ${claim.revision}`);
    return claim;
  }

  async finish({ id: run, lease, config, input, revision }: Claim): Promise<Run> {
    const { order, daysOld } = input as Order;
    const limit = Number(/under (\d+) days/.exec(config?.instructions ?? '')?.[1]);
    const output = `${daysOld < limit ? 'Refunded' : 'Declined'} order ${order}: ${daysOld} days old, and the limit is ${limit}.`;
    const steps = [
      { role: 'user', content: `Please refund order ${order}.` },
      { role: 'assistant', content: `(scripted) ${output}` },
    ];
    const client = this.stage.client('scripted');
    await client.recordSteps({ run, lease, steps });
    const finished = await client.finishRun({ run, lease, outcome: 'completed', output });
    this.say(`ends on revision ${revision}. ${output}`);
    return finished;
  }

  /** Calls each tool with the run's input, through the gateway, and completes the run. */
  async callTools(tools: string[]): Promise<void> {
    const { id: run, lease, gateway: access, input } = await this.claim();
    const gateway = new GatewayClient(access, this.stage.signal);
    try {
      for (const tool of tools)
        this.say(`calls ${tool}: ${textOf(await gateway.callTool(tool, input as Record<string, unknown>))}`);
    } finally {
      await gateway.close();
    }
    await this.stage.client('scripted').finishRun({ run, lease, outcome: 'completed' });
  }

  async workOnce(): Promise<Run> {
    return this.finish(await this.claim());
  }
}

function announce(news: string): void {
  print(`${cyan('[scripted worker]')} ${news}`);
}
