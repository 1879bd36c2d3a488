// Builds dist/: the executable, the functions, their models, the dashboard and the synthesised workflow.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { getManifestPath } from "../src/backends/manifest.ts";
import { buildBundles } from "./build/bundles.ts";
import { buildWeb } from "./build/web.ts";

/** Emits type declarations for the package's exports, without type checking, which `npm run typecheck` does. */
async function emitDeclarations(): Promise<void> {
  await promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "scripts/build"]);
}

/** Loading the CDK takes longer than all the rest, so the workflow is synthesised only when its sources change. */
async function writeManifest() {
  const hash = createHash("sha256");
  const sources = ["package.json", "scripts/build/manifest.ts", ...readdirSync("infra").map((file) => `infra/${file}`)];
  for (const file of sources) hash.update(readFileSync(file));
  const source = hash.digest("hex");
  if (existsSync(getManifestPath()) && JSON.parse(readFileSync(getManifestPath(), "utf8")).source === source) return;
  const { synthesiseManifest } = await import("./build/manifest.ts");
  writeFileSync(getManifestPath(), JSON.stringify({ source, ...synthesiseManifest() }, null, 2));
}

function copyModels() {
  mkdirSync("dist/models");
  for (const entry of readdirSync("models", { withFileTypes: true })) {
    // Model cards and training data are not packaged.
    if (entry.isFile() && !entry.name.endsWith(".md")) cpSync(`models/${entry.name}`, `dist/models/${entry.name}`);
  }
}

for (const directory of ["cli", "exports", "functions", "models", "types", "web"])
  rmSync(`dist/${directory}`, { recursive: true, force: true });
mkdirSync("dist", { recursive: true });
copyModels();
await Promise.all([buildBundles(), emitDeclarations(), buildWeb()]);
await writeManifest();
