import { setTimeout as sleep } from 'node:timers/promises';
import { CHROMIUM, keepSignedIn, launchChromium } from '../../browser/chromium.js';
import { figure, timed } from '../harness/figure.js';
import { configuration } from '../harness/history.js';
import { load, request, TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { onCleanUp } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const BUSY = 'agent-0';
const judged = (change) => ({
  ...configuration(change),
  criteria: [{ text: 'Says that it paid', check: { kind: 'contains', text: 'Paid' } }],
});

/** Every second run is of the agent with all the revisions, and they are spread over those. */
async function fill({ url, client }, { agents, revisions, runs }) {
  const create = (send, index) => send(request('POST', '/agents', { name: `agent-${index}`, config: judged(0) }));
  await load(url, create, { count: agents });
  const runsPerRevision = Math.ceil(runs / revisions);
  async function run(send, index) {
    if (index > 0 && index % runsPerRevision === 0)
      await send(request('POST', `/agents/${BUSY}/revisions`, { config: judged(index), activate: true }));
    const agent = index % 2 === 0 ? BUSY : `agent-${(index >> 1) % agents}`;
    const started = await send(request('POST', `/agents/${agent}/runs`, { input: { invoice: index }, claim: true }));
    const { id, lease } = JSON.parse(started);
    const output = index % 7 === 0 ? 'Left open.' : `Paid invoice ${index}.`;
    return send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed', output }));
  }
  await load(url, run, { count: runs });

  // Checks follow the runs, and must not be still at work while views are timed.
  const [{ id }] = (await client.listRuns({ order: 'desc', limit: 1 })).items;
  while ((await client.getRunEvaluation({ run: id })).status !== 'evaluated') await sleep(200);
  await client.listActiveEvaluations({ limit: 1 });
  return id;
}

export async function* measure() {
  if (!CHROMIUM) return console.error('Skipped the console: no Chromium is on the PATH.');
  const size = { agents: scaled(1000), revisions: scaled(1000), runs: scaled(100_000) };
  const revline = await startRevline();
  const run = await fill(revline, size);
  const browser = await launchChromium();
  onCleanUp(() => browser.close());

  /** From an empty cache and the address, until the last of its parts shows. */
  async function visit(address, selector) {
    const context = await browser.newContext();
    await keepSignedIn(context, TOKEN);
    const page = await context.newPage();
    const milliseconds = await timed(async () => {
      await page.goto(`${revline.url}${address}`, { waitUntil: 'commit' });
      const ready = `body:has(${selector}):not(:has(.loading))`;
      await page.waitForFunction((wanted) => globalThis.document.querySelector(wanted) !== null, ready);
    });
    const bytes = await page.evaluate(`document.fonts.ready.then(() =>
      performance.getEntries().filter(({ name }) => !name.includes('/v1/')).reduce((sum, it) => sum + (it.encodedBodySize ?? 0), 0))`);
    await context.close();
    return { milliseconds, bytes };
  }

  const of = `/agents/${BUSY}`;
  const views = {
    agents: ['/', '.rate'],
    builder: [of, '.cm-line'],
    rollback: [`${of}?activate=1`, '.diff ins'],
    wiring: [`${of}/wiring`, '.facts'],
    evaluations: [`${of}/evaluations`, '.recharts-line'],
    'all runs': ['/runs', '.row-link'],
    "an agent's runs": [`${of}/runs`, '.row-link'],
    'one run': [`/runs/${run}`, '.with-icon'],
    proposals: [`${of}/proposals`, '.empty'],
    approvals: ['/approvals', '.empty'],
    members: ['/members', '.table'],
    timeline: [`${of}/history`, '.rate'],
    blame: [`${of}/history/blame`, '.blame'],
    'post-mortem': [`${of}/history/postmortem`, '.diff'],
  };
  const visits = await inRounds(
    Object.fromEntries(Object.entries(views).map(([name, at]) => [name, () => visit(...at)])),
  );

  const kilobytes = (name) => ({ unit: 'KB', samples: visits[name].map(({ bytes }) => bytes / 1000) });
  yield figure({ work: 'Console: first load, compressed, with its font', ...kilobytes('agents'), atMost: 300 });
  yield figure({ work: 'Console: the same with the builder and its editor', ...kilobytes('builder') });
  for (const [name, results] of Object.entries(visits)) {
    const samples = results.map(({ milliseconds }) => milliseconds);
    yield figure({ work: `Console: ${name}, from a cold start`, unit: 'ms', samples, atMost: 1000 });
  }
  await browser.close();
  await revline.stop();
}
