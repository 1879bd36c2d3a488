// Enforces the import rules in docs/architecture.md. Type-only and dynamic imports count too.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { expect, it } from "vitest";

/** A directory may import those in earlier layers, and none in its own or a later one. */
const LAYERS = [
  ["src/core/", "src/bundled-models.ts"],
  ["src/storage/", "src/demo/"],
  ["src/ingest/"],
  ["src/wikipedia/"],
  ["src/workflow/", "src/queries/"],
  ["src/api/"],
  ["src/backends/"],
  ["functions/", "infra/", "web/"],
  ["cli/", "src/index.ts", "src/cdk.ts", "src/tagger.ts"],
];

const files = ["src", "cli", "functions", "infra", "web"].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => join(root, path)),
);

const listSpecifiers = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^(?! ?\/?\*).*?(?:from |import\(|import )"([^"]+)"/gm)].map(
    ([, specifier]) => specifier,
  );

const imports = files.flatMap((file) =>
  listSpecifiers(file)
    .filter((specifier) => /^\..*\.tsx?$/.test(specifier))
    .map((specifier) => ({ from: file, to: join(dirname(file), specifier) })),
);

/** The imports that lie on a cycle, once `getNodes` has mapped each to an edge of a graph, or to none. */
function findCyclicImports(getNodes) {
  const edges = imports.flatMap(({ from, to }) => {
    const nodes = getNodes(from, to);
    return nodes ? { source: nodes[0], target: nodes[1], description: `${from} imports ${to}` } : [];
  });
  const successors = new Map();
  for (const { source, target } of edges) successors.set(source, [...(successors.get(source) ?? []), target]);
  const isReachable = (start, goal) => {
    const visited = new Set([start]);
    for (const node of visited) for (const next of successors.get(node) ?? []) visited.add(next);
    return visited.has(goal);
  };
  return edges.filter(({ source, target }) => isReachable(target, source)).map(({ description }) => description);
}

it("imports go from later layers to earlier ones", () => {
  const findModule = (file) => LAYERS.flat().find((prefix) => file.startsWith(prefix));
  const findLayer = (file) => LAYERS.findIndex((layer) => layer.includes(findModule(file)));
  expect(files.filter((file) => !findModule(file))).toEqual([]);
  expect(imports.length).toBeGreaterThan(files.length);
  const violations = imports.filter(
    ({ from, to }) => findModule(from) !== findModule(to) && findLayer(to) >= findLayer(from),
  );
  expect(violations.map(({ from, to }) => `${from} imports ${to}`)).toEqual([]);
});

it("files have no import cycles", () => {
  expect(findCyclicImports((from, to) => [from, to])).toEqual([]);
});

it("the subdirectories of a directory have no import cycles", () => {
  const getSiblingDirectories = (from, to) => {
    const [source, target] = [from, to].map((file) => dirname(file.replace(/^src\//, "")).split("/"));
    const depth = source.findIndex((name, index) => name !== target[index]);
    if (depth < 0 || depth >= target.length || source[0] === "." || target[0] === ".") return undefined;
    return [source, target].map((names) => names.slice(0, depth + 1).join("/"));
  };
  expect(findCyclicImports(getSiblingDirectories)).toEqual([]);
});

it("core imports no module that does I/O", () => {
  const isIoModule = (specifier) => /^(?:@aws-sdk|node:(?!crypto$))/.test(specifier);
  expect(files.filter((file) => file.startsWith("src/core/") && listSpecifiers(file).some(isIoModule))).toEqual([]);
});
