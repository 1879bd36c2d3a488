// Regenerates the README's screenshot from the synthetic demo. It needs a build, and Chromium.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "../../support/browser/chromium.ts";
import { runCliOrThrow, startServer } from "../../support/executable.ts";

const SCREENSHOT_PATH = "docs/images/dashboard.png";

async function takeScreenshot(url: string) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 896 }, deviceScaleFactor: 1.5 });
    await page.goto(url, { waitUntil: "networkidle" });
    await page.locator(".ranked canvas[width]").first().waitFor();
    await page.screenshot({ path: SCREENSHOT_PATH });
  } finally {
    await browser.close();
  }
}

const store = await mkdtemp(join(tmpdir(), "burstline-screenshot-"));
try {
  await runCliOrThrow(["demo", "--store", store]);
  const server = await startServer(["--store", store]);
  await takeScreenshot(server.url).finally(server.stop);
  console.log(SCREENSHOT_PATH);
} finally {
  await rm(store, { recursive: true, force: true });
}
