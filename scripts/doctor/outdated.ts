import { packageRoot } from "../cli/package"
import { compareVersions, releaseOf, releaseOfSource } from "../install/release"
import { fileOf } from "../install/setup"
import { locate } from "./activity"
import type { Effective } from "./effective"
import { warning, type Finding } from "./finding"
import { installFor } from "./installation"

/** Copies of the plugin that are behind this command. */
export function outdatedFindings(effective: Effective): Finding[] {
  const own = releaseOfSource(packageRoot)
  return effective.plugins
    .filter((plugin) => plugin.ours)
    .flatMap((copy) => {
      const source = locate(copy, effective)
      const release = source ? releaseOf(source) : undefined
      if (!release || release.digest === own.digest) return []
      const order = compareVersions(release.version, own.version)
      if (order > 0) return []
      const how =
        order < 0
          ? `is ${release.version}, older than this command's ${own.version}`
          : `was made from other code than this command, though both are ${own.version}`
      return warning("outdated-copy", `The plugin in ${source} ${how}.`, `Run: ${installFor(copy)}`, fileOf(copy))
    })
}
