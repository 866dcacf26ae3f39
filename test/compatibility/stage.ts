import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { EventType } from '#libs/domain/kernel/event';
import type { ServerOptions } from '../../apps/server/server.js';
import { Crm } from '../support/crm.js';
import { eventually } from '../support/gateway.js';
import { ModelServer } from '../support/model-server.js';
import { TestServer } from '../support/server.js';

export const model = 'local:scripted';
export const MINUTE = 60_000;

/** A server on SQLite, with a connector, a model and a ticket desk to reach out to. */
export class Stage {
  readonly crm = new Crm();
  readonly server: TestServer;
  provider!: ModelServer;
  deskStatus = 204;
  private readonly desk = createServer((_, response) => response.writeHead(this.deskStatus).end());

  constructor(options: Partial<ServerOptions> = {}) {
    this.server = new TestServer({ config: this.crm.config, store: undefined, ...options });
  }

  async open() {
    this.provider = await ModelServer.start();
    await once(this.desk.listen(0, '127.0.0.1'), 'listening');
    process.env.TEST_DESK_SECRET = `whsec_${Buffer.from('a secret for the ticket desk').toString('base64')}`;
    const url = `http://127.0.0.1:${(this.desk.address() as AddressInfo).port}`;
    this.crm.configure(
      { memberCredential: { env: 'CRM_TOKEN' } },
      {
        models: { local: { api: 'openai-compatible', baseUrl: this.provider.baseUrl } },
        alertEndpoints: { desk: { url, secretEnv: 'TEST_DESK_SECRET' } },
      },
    );
    await this.server.create();
  }

  /** Waits for what the server does by itself. */
  logged(type: EventType, count = 1) {
    return eventually(async () => (await this.server.events({ type })).length >= count).catch(() => {
      throw new Error(`${type} was never logged.`);
    });
  }

  async agent(name: string, config = {}) {
    await this.server.admin.createAgent({ name, config: { instructions: 'Work.', ...config } });
    return name;
  }

  async finishedRun(agent: string, outcome: 'completed' | 'failed') {
    const { id: run, lease } = await this.server.admin.requestRun({ agent, input: 'Order 7', claim: true });
    await this.server.admin.finishRun({ run, lease: lease!, outcome, output: 'Done.' });
    return run;
  }

  async close() {
    await this.server.destroy();
    await this.provider.close();
    this.desk.close();
    this.crm.remove();
  }
}
