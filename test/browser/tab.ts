import { afterAll, afterEach, beforeAll, describe, expect } from '@jest/globals';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { TestServer } from '../support/server.js';
import { CHROMIUM, keepSignedIn, launchChromium } from './chromium.js';

/** Only a failing test waits this long. */
const PATIENCE = 60_000;
const MOST_TAB_STOPS = 150;

type Role = Parameters<Page['getByRole']>[0];

/** A page of the console, worked by keyboard alone. */
export class Tab {
  constructor(
    readonly page: Page,
    private readonly server: TestServer,
  ) {}

  async open(path: string) {
    await this.page.goto(`${this.server.url}${path}`, { waitUntil: 'commit' });
  }

  /** While a dialog is open, only what is in it counts. */
  find(role: Role, name: string | RegExp) {
    return this.page.getByRole(role, { name, exact: true }).first();
  }

  async see(text: string | RegExp, within: Page | Locator = this.page) {
    await within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  async reach(target: Locator) {
    await target.waitFor();
    for (let stops = 0; stops < MOST_TAB_STOPS; stops++) {
      const way = await target.evaluate((element) => {
        const focused = document.activeElement!;
        if (element === focused) return undefined;
        return focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? 'Tab' : 'Shift+Tab';
      });
      if (!way) return;
      await this.page.keyboard.press(way);
    }
    throw new Error(`Tab does not reach ${target}`);
  }

  async press(name: string | RegExp, role: Role = 'button') {
    const target = this.find(role, name).and(this.page.locator(':not([aria-disabled=true], :disabled)'));
    await this.reach(target);
    await this.page.keyboard.press(role === 'checkbox' ? 'Space' : 'Enter');
  }

  /** At the end of what the field holds. */
  async type(name: string, text: string, role: Role = 'textbox') {
    await this.reach(this.find(role, name));
    await this.page.keyboard.press('Control+End');
    await this.page.keyboard.insertText(text);
  }

  /** In place of what the field holds. */
  async replace(name: string, text: string, role: Role = 'textbox') {
    await this.reach(this.find(role, name));
    await this.page.keyboard.press('Control+A');
    await this.page.keyboard.insertText(text);
  }

  /** Sends the open dialog's form, and waits until it is taken. */
  async submit(name: string) {
    await this.press(name);
    await this.dialogClosed();
  }

  async dialogClosed() {
    await this.page.locator('.dialog').waitFor({ state: 'detached' });
  }
}

type OpenTab = (path: string, token?: string, options?: BrowserContextOptions) => Promise<Tab>;

/** Each test also fails on an uncaught error, a breach of the content security policy, or a request to another host. */
export function describeInChromium(title: string, server: TestServer, body: (openTab: OpenTab) => void) {
  if (!CHROMIUM) process.stderr.write(`Skipped "${title}": no Chromium is on the PATH.\n`);
  (CHROMIUM ? describe : describe.skip)(title, () => {
    let browser: Browser;
    const faults: string[] = [];
    beforeAll(async () => void (browser = await launchChromium()));
    afterAll(() => browser.close());
    afterEach(async () => {
      await Promise.all(browser.contexts().map((context) => context.close()));
      expect(faults.splice(0)).toEqual([]);
    });

    body(async (path, token, options) => {
      const context = await browser.newContext({ locale: 'en-US', timezoneId: 'UTC', ...options });
      context.setDefaultTimeout(PATIENCE);
      if (token) await keepSignedIn(context, token);
      const page = await context.newPage();
      page.on('pageerror', (error) => faults.push(error.message));
      page.on('console', (said) => /Content Security Policy|Trusted/.test(said.text()) && faults.push(said.text()));
      page.on('request', (sent) => {
        if (new URL(sent.url()).hostname !== '127.0.0.1' || (token && sent.url().includes(token)))
          faults.push(sent.url());
      });
      const tab = new Tab(page, server);
      await tab.open(path);
      return tab;
    });
  });
}
