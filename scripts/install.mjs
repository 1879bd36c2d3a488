// Installs the locked dependencies unless they are already there, so that `npm start` works on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readManifest = (directory) => JSON.parse(readFileSync(`${directory}/package.json`, "utf8"));
const isInstalled = ([name, version]) =>
  existsSync(`node_modules/${name}`) && readManifest(`node_modules/${name}`).version === version;

const { dependencies, devDependencies } = readManifest(".");
if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: ["ignore", 2, 2] });
}
