import { defineConfig } from "vitest/config";

/** Suites that need programs from outside npm, or a registry. Each has a script of its own: `--mode` picks it. */
const SEPARATE_SUITES = ["servers", "package"];

export default defineConfig(({ mode }) => ({
  test: {
    ...(SEPARATE_SUITES.includes(mode)
      ? { include: [`test/e2e/${mode}/*.test.ts`], fileParallelism: false }
      : { include: ["test/**/*.test.ts"], exclude: SEPARATE_SUITES.map((suite) => `test/e2e/${suite}/**`) }),
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
}));
