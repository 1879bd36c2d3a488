// V8 inlines a module's own `const` bindings into hot loops, but loads and checks a `var` or an import at every use.
// esbuild emits every top-level binding as one of those two, so this restores the `const` declarations.
import { readFileSync } from "node:fs";
import { basename } from "node:path";

const SOURCE_MODULE_HEADER = /^\/\/ (src\/\S+\.ts)$/m;
const CHUNK_IMPORT = /^import \{([^}]+)\} from "\.\/(.+)";$/gm;

/** Declares as `const` what the source does not declare with `let`, and adds those names to `constants`. */
function restoreDeclarations(code: string, constants: Set<string>): string {
  const restoreModule = (module: string) => {
    const path = SOURCE_MODULE_HEADER.exec(module)?.[1];
    if (!path) return module;
    const source = readFileSync(path, "utf8");
    return module.replace(/^var (\w+) = /gm, (declaration, name: string) => {
      // esbuild appends a number to a name that collides with another.
      if (new RegExp(`^(export )?let ${name.replace(/\d+$/, "")}\\d*\\b`, "m").test(source)) return declaration;
      constants.add(name);
      return `const ${name} = `;
    });
  };
  return code
    .split(/^(?=\/\/ )/m)
    .map(restoreModule)
    .join("");
}

/** Copies each imported constant into a local `const` of the importing chunk. */
function copyImports(code: string, constantsByChunk: Map<string, Set<string>>): string {
  return code.replace(CHUNK_IMPORT, (_, list: string, chunk: string) => {
    const copies: string[] = [];
    const specifiers = list.split(",").map((specifier) => {
      const [exported, local = exported] = specifier.trim().split(" as ");
      if (!constantsByChunk.get(chunk)?.has(exported)) return specifier.trim();
      copies.push(`const ${local} = ${local}$imported;`);
      return `${exported} as ${local}$imported`;
    });
    return [`import { ${specifiers.join(", ")} } from "./${chunk}";`, ...copies].join("\n");
  });
}

export function restoreConstants(files: { path: string; text: string }[]): { path: string; text: string }[] {
  const constantsByChunk = new Map<string, Set<string>>();
  const restoredFiles = files.map(({ path, text }) => {
    const constants = new Set<string>();
    constantsByChunk.set(basename(path), constants);
    return { path, text: restoreDeclarations(text, constants) };
  });
  if ([...constantsByChunk.values()].every(({ size }) => size === 0)) {
    throw new Error(`No module of the bundles matches ${SOURCE_MODULE_HEADER}: update it to the source directory`);
  }
  return restoredFiles.map(({ path, text }) => ({ path, text: copyImports(text, constantsByChunk) }));
}
