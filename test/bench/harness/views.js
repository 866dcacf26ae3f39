import { setTimeout as sleep } from 'node:timers/promises';
import { TOKEN } from './load.js';

/** A query waits only for the views that it reads. This waits for all of them. */
export async function viewsCaughtUp(url) {
  for (;;) {
    const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } });
    const lags = (await response.text()).match(/(?<=^revline_projection_lag_events\S+ )\d+$/gm);
    if (!lags) throw new Error(`The metrics name no view, with status ${response.status}`);
    if (lags.every((lag) => lag === '0')) return;
    await sleep(10);
  }
}
