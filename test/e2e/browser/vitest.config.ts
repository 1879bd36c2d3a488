import { defineConfig } from "vitest/config";

// Separate from `npm test`, which needs no browser.
export default defineConfig({
  test: {
    include: ["test/e2e/browser/*.browser.ts"],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
