import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { eventually } from '../support/judged-agent.js';
import { ModelServer } from '../support/model-server.js';

export const model = 'local:scripted';

export const calls = (name: string, input: object) => ({ toolCalls: [{ name, input }] });
export const proposes = (change: object) => calls('propose', { summary: 'This removes the cause.', ...change });

/** A scripted model for each test, and an operator's file that names it. */
export function useModel() {
  const scripted = { server: undefined as unknown as ModelServer, config: '' };
  let folder = '';
  beforeEach(async () => {
    scripted.server = await ModelServer.start();
    folder = mkdtempSync(join(tmpdir(), 'revline-test-'));
    scripted.config = join(folder, 'revline.json');
    const local = { api: 'openai-compatible', baseUrl: scripted.server.baseUrl };
    writeFileSync(scripted.config, JSON.stringify({ models: { local } }));
  });
  afterEach(async () => {
    await scripted.server.close();
    rmSync(folder, { recursive: true, force: true });
  });
  return scripted;
}

export function settled(client: Client, proposal: string) {
  return eventually(
    () => client.getProposal({ proposal }),
    ({ status }) => status !== 'working',
  );
}

export async function failedRun(client: Client, agent: string, steps: unknown[], input: unknown = 'Refund order 7') {
  const { id: run, lease } = await client.requestRun({ agent, input, claim: true });
  await client.recordSteps({ run, lease: lease!, steps });
  await client.finishRun({ run, lease: lease!, outcome: 'failed' });
  return run;
}
