// Trains every bundled model.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const [dataDirectory] = process.argv.slice(2);
if (!dataDirectory) {
  console.error("Usage: npm run models -- DATA_DIR");
  process.exit(2);
}

for (const model of ["entities", "significance"]) {
  console.log(`Training ${model}`);
  const script = fileURLToPath(new URL(`${model}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, script, dataDirectory], { stdio: "inherit" });
  if (status !== 0) process.exit(1);
}
