import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { agent, JudgedAgent } from '../support/judged-agent.js';
import { useServer } from '../support/server.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';

const server = useServer();
const airline = new JudgedAgent(() => server.admin);
const read = (file: string) => readFileSync(sharedData('airline-runs', file), 'utf8');
const SOLVES = { text: 'Solves the task' };
const REVISIONS = [1, 2, 3, 4];

describeWithSharedData('200 recorded runs of one airline agent', () => {
  test('its four trials, as four revisions, show their issues and no clear difference', async () => {
    const { api } = airline;
    const runs = read('runs.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    await api.createAgent({ name: agent, config: { instructions: read('instructions.md'), criteria: [SOLVES] } });
    for (const revision of REVISIONS) {
      if (revision > 1) await api.forkRevision({ agent, activate: true });
      const load = async ({ messages, passed }: { messages: unknown[]; passed: boolean }) => {
        const held = await airline.start();
        await api.recordSteps({ run: held.id, lease: held.lease!, steps: messages });
        await airline.judge(await airline.finish(held), ...(passed ? [] : [SOLVES]));
      };
      await Promise.all(runs.filter(({ trial }) => trial === revision - 1).map(load));
    }

    const { items } = await api.listEvaluations({ agent });
    expect(items).toMatchObject([29, 28, 30, 29].map((withIssues) => ({ evaluated: 50, withIssues })));
    for (const base of REVISIONS) {
      for (const candidate of REVISIONS.filter((other) => other !== base)) {
        expect((await api.compareRevisions({ agent, base, candidate })).verdict).toBe('no-clear-difference');
      }
    }
  });
});
