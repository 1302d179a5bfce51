import fs from "node:fs"
import path from "node:path"
import type { BuildOptions, Metafile } from "esbuild"
import { packageRoot } from "../cli/package"

/** For a bundle that is kept in memory and imports only Node's built-ins. */
export const BUNDLING = {
  absWorkingDir: packageRoot,
  bundle: true,
  write: false,
  metafile: true,
  platform: "node",
  target: "es2023",
  // jsonc-parser's `main` loads its parts with a `require` that no bundler can follow.
  mainFields: ["module", "main"],
  // Unminified output names each module's path on this machine.
  minifyWhitespace: true,
  tsconfigRaw: {},
  logLevel: "silent",
} satisfies BuildOptions

/** The folders of the packages that went into a bundle. */
export function packagesIn({ inputs }: Metafile): string[] {
  return Object.keys(inputs)
    .flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+(?=\/)/.exec(input) ?? [])
    .map((folder) => path.resolve(packageRoot, folder))
}

/** A bundle is copied without its packages, so it includes the licence of each, as a comment. */
export function licencesOf(packages: string[]): string {
  return [...new Set(packages)].map(licenceOf).join("\n")
}

function licenceOf(folder: string): string {
  const read = (file: string) => fs.readFileSync(path.join(folder, file), "utf8").trim()
  const { name, license } = JSON.parse(read("package.json")) as { name: string; license: string }
  const file = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each))
  const notice = file ? read(file) : `${license} License`
  return `/*! ${name}\n${notice.replaceAll("\r", "").replaceAll("*/", "* /")}\n*/\n`
}
