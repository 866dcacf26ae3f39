import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** `REVLINE_TEST_CHROMIUM`, or else the first on the PATH. */
export const CHROMIUM =
  process.env.REVLINE_TEST_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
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
