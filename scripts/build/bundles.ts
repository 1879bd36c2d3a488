// Bundles the Lambda handlers, the package's exports and the executable with esbuild.
import { mkdirSync, writeFileSync } from "node:fs";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { restoreConstants } from "./constants.ts";

/** The interpreter's own Lambda client and validator are never used, and would double its time to load. */
const stubInterpreterDependencies: Plugin = {
  name: "trim-interpreter",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(@aws-sdk\/(client-lambda|credential-providers)|asl-validator)$/ }, ({ path, importer }) =>
      importer.includes("aws-local-stepfunctions") ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {}" }));
  },
};

/** Removes zod's non-English locales, which are half of its size. */
const keepEnglishZodLocale: Plugin = {
  name: "english-zod",
  setup({ onLoad }) {
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

// Chunks are written beside their entry points: src/bundled-models.ts looks for the models in the parent directory.
const NODE_BUILD_OPTIONS: BuildOptions = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.20",
  mainFields: ["module", "main"],
  outExtension: { ".js": ".mjs" },
  entryNames: "[name]",
  chunkNames: "[name]-[hash]",
  external: ["aws-cdk-lib", "constructs", "dynalite", "classic-level", "bufferutil", "utf-8-validate"],
  // Bundled CommonJS libraries still require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [stubInterpreterDependencies, keepEnglishZodLocale],
  logLevel: "warning",
};

async function bundleFunctions(): Promise<void> {
  const outdir = "dist/functions";
  const { outputFiles } = await build({ ...NODE_BUILD_OPTIONS, outdir, entryPoints: ["functions/*.ts"], write: false });
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of restoreConstants(outputFiles)) writeFileSync(path, text);
}

export async function buildBundles(): Promise<void> {
  await Promise.all([
    bundleFunctions(),
    build({
      ...NODE_BUILD_OPTIONS,
      outdir: "dist/exports",
      entryPoints: ["src/index.ts", "src/cdk.ts", "src/tagger.ts"],
    }),
    build({
      ...NODE_BUILD_OPTIONS,
      outdir: "dist/cli",
      entryPoints: ["cli/burstline.ts", "src/backends/local/worker.ts"],
    }),
  ]);
}
