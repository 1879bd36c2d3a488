import { fileURLToPath } from "node:url";

/** The path of a file in `models/`, which is a sibling of this file's directory and of each bundle's in `dist/`. */
export const getBundledModelPath = (name: string): string =>
  fileURLToPath(new URL(`../models/${name}`, import.meta.url));
