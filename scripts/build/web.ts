import { cpSync } from "node:fs";
import { build } from "esbuild";

const FONTS = ["inter", "newsreader"];

/** Writes the dashboard to dist/web, as a flat directory of static files. */
export async function buildWeb(): Promise<void> {
  await build({
    entryPoints: [
      { in: "web/main.tsx", out: "app" },
      { in: "web/styles/index.css", out: "app" },
      { in: "web/index.html", out: "index" },
      { in: "web/icon.svg", out: "icon" },
    ],
    outdir: "dist/web",
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome120", "firefox121", "safari17"],
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    assetNames: "[name]",
    logLevel: "warning",
  });
  // The Open Font License requires its text to be distributed with the fonts.
  for (const font of FONTS) cpSync(`node_modules/@fontsource-variable/${font}/LICENSE`, `dist/web/${font}-license.txt`);
}
