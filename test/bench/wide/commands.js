// What people type. `revline(line, requests)` runs a command, and `requests` makes those that it needs, if they are slow.
import { allItems } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';
import { configuration } from '../harness/history.js';
import { scaled } from '../harness/settings.js';
import { examples, PAID, report, times, transcript } from './inputs.js';
import { execute, many, reportAll, wordyConfig } from './layers.js';

/** Reads every page of a list. */
async function whole(list, input) {
  const items = [];
  for await (const item of allItems((cursor) => list({ ...input, cursor, limit: LIMITS.pageItems }))) items.push(item);
  return items;
}

/** A run's events hold all of its content. */
async function readRunsOf(client, user) {
  const runs = await whole(client.listRuns, { user });
  await many(runs.length, (index) => client.listEvents({ run: runs[index].id }));
}

async function tryByHand(client, agent, count) {
  const { number: revision } = await client.forkRevision({ agent, config: { ...configuration(-1), criteria: [PAID] } });
  await execute(client, (await client.startTrial({ agent, revision, examples: examples(count), execute: true })).id);
}

async function workspace({ revline, client }) {
  await revline('--help');
  await revline('agents', () => whole(client.listAgents));
  await revline('attention');
  await revline('evals', () => whole(client.listActiveEvaluations));
  await revline('members', () => whole(client.listMembers));
  await revline('log -n 100');
  await revline('runs');
  for (const line of ['proposals', 'trials', 'queues', 'subscriptions', 'approvals', 'credentials'])
    await revline(line);
  for (const line of ['members people', 'policy', 'workspaces', 'checkpoint', 'witnesses']) await revline(line);
}

async function manyRevisions({ revline, client, made: { veteran } }) {
  const { agent } = veteran;
  for (const command of ['show', 'release', 'settings', 'staging', 'alerts']) await revline(`${command} ${agent}`);
  await revline(`revisions ${agent}`, () => whole(client.listRevisions, { agent }));
  await revline(`versions ${agent}`);
  await revline(`log ${agent}`, () => whole(client.listEvents, { agent }));
  await revline(`evals ${agent}`, () => whole(client.listEvaluations, { agent }));
  await revline(`blame ${agent}`, () => client.getBlame({ agent }));
}

async function longTexts({ revline, client, made: { wordy, strict } }) {
  const { agent, draft, rewrite, proposal } = wordy;
  await revline(`show ${agent} ${draft}`);
  await revline(`pull ${agent}`);
  await revline(`diff ${agent} ${rewrite}`);
  await revline(`activate ${agent} ${rewrite} --preview`);
  await revline(`blame ${agent}`, () => client.getBlame({ agent }));
  await revline(`postmortem ${agent} --since 1d --html`, () =>
    client.getPostmortem({ agent, since: new Date(Date.now() - 86_400_000).toISOString() }),
  );
  await revline(`proposals show ${proposal}`, () => client.getProposal({ proposal }));
  await revline(`proposals prompt ${proposal}`, () => client.getProposalPrompt({ proposal }));
  await revline(`evals ${strict.agent} 2`);
  await revline(`compare ${strict.agent} 1 2`);
  await revline(`guard ${strict.agent}`);
  await revline(`verdicts ${strict.run}`);
}

async function manyRuns({ revline, client, made: { chat, bulky, desk, tried } }) {
  await revline(`runs ${chat.agent} --user ${chat.user} -n 1000`, () =>
    client.listRuns({ user: chat.user, limit: 1000 }),
  );
  await revline(`recall ${chat.agent} ${chat.revision}`);
  await revline(`recall ${chat.agent} ${chat.revision} --csv`, () =>
    whole(client.getRecall, { agent: chat.agent, revision: chat.revision }),
  );
  await revline(`postmortem ${chat.agent} --revision ${chat.revision}`);
  await revline(`export --user ${chat.user} --out person`, () => readRunsOf(client, chat.user));
  await revline(`export --run ${chat.run} --receipt --out receipt`);
  await revline(`runs show ${bulky.longRun}`, () => whole(client.listSteps, { run: bulky.longRun }));
  await revline(`runs show ${bulky.heavyRun}`, () => whole(client.listSteps, { run: bulky.heavyRun }));
  await revline(`log --run ${bulky.longRun}`, () => whole(client.listEvents, { run: bulky.longRun }));
  await revline(`export --run ${bulky.longRun} --out run`, () => whole(client.listEvents, { run: bulky.longRun }));
  await revline(`verify run --key ${(await client.getVerifierKey()).trim()}`);
  await revline(`cases ${desk.queue}`);
  await revline(`cases show ${desk.queue} ${desk.case}`);
  for (const command of ['schedules', 'triggers', 'tools', 'writes']) await revline(`${command} ${desk.agent}`);
  await revline(`trials show ${tried.trial} --markdown trial.md --junit trial.xml`, () =>
    client.getTrialReport({ trial: tried.trial }),
  );
  await revline(`rollout ${tried.agent} --show`);
}

async function changes({ revline, save, client, own }) {
  const file = (edits) => save(`${own}.md`, wordyConfig(edits).instructions);
  file(0);
  await revline(`push ${own}.md`);
  await revline(`edit ${own} --fork`);
  await revline(`discard ${own}`);
  file(1);
  await revline(`save ${own} 2 ${own}.md`);
  await revline(`attach ${own} 2 ${own}.md`);
  file(2);
  await revline(`push ${own}.md --activate`);
  await revline(`rebase ${own} 2 --keep mine`);
  await revline(`activate ${own} 2 --yes`);
  await revline(`rollback ${own} --yes`);
  await revline(`fork ${own}`);
  await revline(`abandon ${own}`);
  await revline(`staging ${own} ${own}-copy`);
  await client.forkRevision({ agent: `${own}-copy`, config: wordyConfig(3), activate: true });
  await revline(`deploy ${own}-copy --yes`);
  file(4);
  await revline(`revise --agent ${own} --file ${own}.md -m Mend`);
  const [{ id: proposal }] = (await client.listProposals({ agent: own })).items;
  await revline(`apply ${proposal} --yes`);
  await revline(`restore ${proposal} --yes`);
  await revline(`promote ${own} --yes`);
  for (const command of ['dry-run', 'pause', 'stop', 'resume']) await revline(`${command} ${own}`);
}

async function work({ revline, save, client, own }) {
  const config = (change) => ({ ...configuration(change), criteria: [PAID] });
  await client.createAgent({ name: own, config: config(0) });
  const reports = (user) =>
    times(scaled(500), (index) => report(own, 1, index, { user, steps: transcript(6, 200, index) }));
  const runs = reports(own);
  save('runs.json', runs);
  await revline('report runs.json', () => reportAll(client, reports(`${own}-2`)));
  await revline(`score ${runs[0].id} helpful true`);
  await client.forkRevision({ agent: own, config: config(1) });
  save('examples.json', examples(scaled(30)));
  await revline(`examples add examples.json --run ${runs[0].id}`);
  await revline(`try ${own} --examples examples.json --exec true`, () => tryByHand(client, own, scaled(30)));
  await revline(`rollout ${own} --yes`);
  await revline(`rollout ${own} --stop --yes`);
  await client.forkRevision({ agent: own, config: config(2), activate: true });
  await revline(`bisect ${own} --run ${runs[1].id} --exec true`);
  await revline(`test ${own} --input Order`);
  await revline(`replay ${runs[0].id}`);
  await revline(`run ${own} --input Order`);
  await revline(`erase --user ${own} --reason Asked --yes`, () =>
    client.eraseContent({ user: `${own}-2`, reason: 'Asked' }),
  );
  await revline(`schedules add ${own} @yearly`);
  await revline(`triggers add ${own} --webhook`);
  await revline(`queues create ${own}`);
  await revline(`cases add ${own} --input Order`);
  await revline(`members add ${own} --role editor`);
  await revline(`members tokens ${own}`);
  await revline(`members remove ${own}`);
}

export const COMMAND_STORIES = [workspace, manyRevisions, longTexts, manyRuns, changes, work];
