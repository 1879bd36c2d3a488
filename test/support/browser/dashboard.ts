import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startServer } from "../executable.ts";
import { launchChromium } from "./chromium.ts";

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

/** Registers hooks that, for one test file, serve the store that `populateStore` creates and launch a browser. */
export function setUpDashboard(populateStore: (store: string, temporaryDirectory: string) => Promise<unknown>) {
  let temporaryDirectory: string;
  let browser: Browser;
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    temporaryDirectory = mkdtempSync(join(tmpdir(), "burstline-browser-"));
    await populateStore(join(temporaryDirectory, "store"), temporaryDirectory);
    server = await startServer(["--store", join(temporaryDirectory, "store")]);
    browser = await launchChromium();
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    rmSync(temporaryDirectory, { recursive: true, force: true });
  });

  /** The test fails if the page throws, violates its CSP, opens a dialog or sends a request to another host. */
  async function openPage(path: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await browser.newPage({ baseURL: server.url, ...options });
    const violations: string[] = [];
    page.on("pageerror", (error) => violations.push(error.message));
    page.on("dialog", (dialog) => violations.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(server.url) || violations.push(request.url()));
    page.on("console", (message) => /Content Security Policy/i.test(message.text()) && violations.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(violations).toEqual([]);
    });
    await page.goto(`/#${path}`);
    return page;
  }

  const getJson = async (route: string) => (await fetch(server.url + route)).json();
  return { openPage, getJson };
}

export const pollText = (page: Page, selector: string) =>
  expect.poll(async () => (await page.locator(selector).allInnerTexts()).join("\n"));

export const pollPath = (page: Page) => expect.poll(() => new URL(page.url()).hash.slice(1));

/** Waits for the view to load, then asserts that it passes axe's rules and does not overflow the viewport's width. */
export async function expectAccessiblePage(page: Page) {
  await page.waitForFunction(() => document.querySelector("h1") && !document.querySelector(".loading"));
  await page.evaluate(`window.axe || (() => { ${axe.source} })(); 0`);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  expect(violations.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual(
    [],
  );
  expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBeLessThanOrEqual(
    page.viewportSize()?.width ?? 0,
  );
}
