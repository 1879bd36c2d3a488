import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium(): string {
  const directories = process.env.PATH?.split(delimiter) ?? [];
  const executablePath =
    process.env.CHROMIUM ||
    EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH. Install it, or set CHROMIUM to its full path.");
  return executablePath;
}

/** A headless browser that resolves no host except 127.0.0.1. */
export const launchChromium = (): Promise<Browser> =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
