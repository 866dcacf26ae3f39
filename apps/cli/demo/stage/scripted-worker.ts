import type { Claim } from '#libs/api/routes/runs';
import { GatewayClient, textOf } from '../../../worker/gateway-client.js';
import { cyan } from '../../base/output/style.js';
import { print } from '../../base/output/terminal.js';
import { answer, type Order } from './refunds.js';
import type { Stage } from './stage.js';

/** It uses the API as any worker does, with a script in place of a model. */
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

  async finish({ id: run, lease, config, input, revision }: Claim): Promise<void> {
    const { output, steps } = answer(config?.instructions ?? '', input as Order);
    const client = this.stage.client('scripted');
    await client.recordSteps({ run, lease, steps });
    await client.finishRun({ run, lease, outcome: 'completed', output });
    this.say(`ends on revision ${revision}. ${output}`);
  }

  /** Takes every run until a command has ended. */
  async workDuring(command: Promise<void>): Promise<void> {
    const ended = new AbortController();
    const work = async (): Promise<void> => {
      for (;;) {
        const claim = await this.stage.client('scripted').claimRun({ waitSeconds: 20 }, { signal: ended.signal });
        if (claim) await this.finish(claim);
      }
    };
    await Promise.race([command, work()]).finally(() => ended.abort());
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
}

function announce(news: string): void {
  print(`${cyan('[scripted worker]')} ${news}`);
}
