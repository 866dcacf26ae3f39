import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const folders = (process.env.PATH ?? '').split(delimiter);

/** `REVLINE_TEST_CHROMIUM`, or else one on the PATH. The headless shell opens a page in the least time. */
export const CHROMIUM =
  process.env.REVLINE_TEST_CHROMIUM ??
  ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

/** It talks to nothing but the pages that it is given. */
export function launchChromium() {
  const off = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'];
  return chromium.launch({ executablePath: CHROMIUM, args: ['--no-first-run', ...off.map((it) => `--disable-${it}`)] });
}

/** As the sign-in form would. */
export function keepSignedIn(context, token) {
  const credentials = JSON.stringify({ token, workspace: 'default' });
  return context.addInitScript(`sessionStorage.setItem('revline/credentials', ${JSON.stringify(credentials)})`);
}
