import fs from "node:fs"
import path from "node:path"
import { expect, test } from "bun:test"
import { PROBES } from "../../../scripts/doctor/probes"
import { repository } from "../../support/builds"

test("every patch of every series has a probe in scripts/doctor/probes.ts", () => {
  const files = fs.readdirSync(path.join(repository, "patches"), { recursive: true, encoding: "utf8" })
  const patches = files.flatMap((file) => /\d{4}-(.*)\.patch$/.exec(file)?.[1] ?? [])
  expect(patches.length).toBeGreaterThan(0)
  expect(Object.values(PROBES).map(({ patch }) => patch)).toEqual(expect.arrayContaining(patches))
})
