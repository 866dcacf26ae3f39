// Every view, from an empty cache until it is painted, against the emptiest view plus the slowest request that it waits for.
import { CHROMIUM, keepSignedIn, launchChromium } from '../../browser/chromium.js';
import { median, medianTime, timed } from '../harness/figure.js';
import { onCleanUp } from '../harness/scratch.js';
import { worstOf } from './worst.js';

/** For each view its address, and the last of its parts to show. */
export function viewsOf({ veteran, wordy, strict, chat, bulky, desk, tried }) {
  const of = ({ agent }, rest = '') => `/agents/${agent}${rest}`;
  return {
    'many agents': ['/', '.row-link'],
    'a new agent': ['/new', '.cm-line'],
    'all runs': ['/runs', '.row-link'],
    'many members': ['/members', '.table'],
    notices: ['/notices', '.empty'],
    witnesses: ['/witnesses', '.card'],
    'the builder, with many revisions': [of(veteran), '.cm-line'],
    'the builder, with long instructions': [of(wordy, `/revisions/${wordy.draft}`), '.cm-line'],
    'the builder, with many criteria': [of(strict), '.cm-line'],
    'the preview of a rewrite': [of(wordy, `/wiring?activate=${wordy.rewrite}`), '.diff ins'],
    'a rollback among many revisions': [of(veteran, '/wiring?activate=1'), '.diff ins'],
    'many schedules': [of(desk, '/wiring'), '.facts'],
    'evaluations of many revisions': [of(veteran, '/evaluations'), '.recharts-line'],
    'evaluations of many criteria': [of(strict, '/evaluations'), '.recharts-line'],
    trials: [of(tried, '/trials'), '.row-link'],
    'a large trial': [of(tried, `/trials/${tried.trial}`), '.table'],
    'a rollout': [of(tried, '/rollout'), '.recharts-wrapper'],
    'a long conversation': [of(chat, `/runs?conversation=${chat.conversation}`), '.row-link'],
    'a run of many steps': [`/runs/${bulky.longRun}`, '.step'],
    'a run of large steps': [`/runs/${bulky.heavyRun}`, '.step'],
    'a run of many verdicts': [`/runs/${strict.run}`, '.with-icon'],
    proposals: [of(wordy, '/proposals'), '.row-link'],
    'a long proposal': [of(wordy, `/proposals/${wordy.proposal}`), '.diff'],
    'the timeline of many revisions': [of(veteran, '/history'), '.rate'],
    'blame of many revisions': [of(veteran, '/history/blame'), '.blame'],
    'blame of long instructions': [of(wordy, '/history/blame'), '.blame'],
    'a long recall list': [of(chat, `/history/recall?revision=${chat.revision}`), '.row-link'],
    'a post-mortem of long instructions': [of(wordy, '/history/postmortem'), '.diff'],
  };
}

const PAINTED = 'new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))';
const REQUEST_TIMES = `performance.getEntries().filter(({ name }) => name.includes('/v1/')).map(({ responseEnd, requestStart }) => responseEnd - requestStart)`;

export async function visit(browser, { url, token }, [address, selector], look) {
  const context = await browser.newContext();
  await keepSignedIn(context, token);
  const page = await context.newPage();
  const milliseconds = await timed(async () => {
    await page.goto(`${url}${address}`, { waitUntil: 'commit' });
    const ready = `body:has(${selector}):not(:has(.loading))`;
    await page.waitForFunction((wanted) => globalThis.document.querySelector(wanted) !== null, ready);
    await page.evaluate(PAINTED);
  });
  const slowestRequest = Math.max(...(await page.evaluate(REQUEST_TIMES)));
  await look?.(page, milliseconds);
  await context.close();
  return { milliseconds, slowestRequest };
}

/** The median time from a key in the instructions to its paint. */
async function keystroke(browser, side, agent, revision) {
  let milliseconds;
  await visit(browser, side, [`/agents/${agent}/revisions/${revision}`, '.cm-line'], async (page) => {
    await page.locator('.cm-line').first().click();
    milliseconds = await medianTime(9, () => page.keyboard.press('a').then(() => page.evaluate(PAINTED)));
  });
  return milliseconds;
}

export async function timeTyping(browser, side) {
  async function inCopyOf(of) {
    const agent = `own-${crypto.randomUUID()}`;
    await side.client.createAgent({ name: agent, config: (await side.client.getActiveRevision({ agent: of })).config });
    return keystroke(browser, side, agent, (await side.client.forkRevision({ agent })).number);
  }
  const { wordy, strict, chat } = side.made;
  const needs = () => inCopyOf(chat.agent);
  return [
    { work: 'Console: a keystroke in long instructions', milliseconds: await inCopyOf(wordy.agent), needs },
    { work: 'Console: a keystroke beside many criteria', milliseconds: await inCopyOf(strict.agent), needs },
  ];
}

async function timeViews(browser, side) {
  const starts = [];
  while (starts.length < 3) starts.push((await visit(browser, side, ['/approvals', '.empty'])).milliseconds);
  const times = await timeTyping(browser, side);
  for (const [name, view] of Object.entries(viewsOf(side.made))) {
    const { milliseconds, slowestRequest } = await visit(browser, side, view);
    times.push({ work: `Console: ${name}`, milliseconds, needs: () => median(starts) + slowestRequest });
  }
  return times;
}

export async function* measure(sides) {
  if (!CHROMIUM) return console.error('Skipped the console: no Chromium is on the PATH.');
  const browser = await launchChromium();
  onCleanUp(() => browser.close());
  yield* worstOf('view', sides, (side) => timeViews(browser, side));
  await browser.close();
}
