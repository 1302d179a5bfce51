#!/usr/bin/env node
// Node 20 cannot run TypeScript, and later releases refuse to inside node_modules.
import { fileURLToPath } from "node:url"
import { createJiti } from "jiti"

// jiti's default cache is in the shared temp directory, where another user could plant code.
const fsCache = fileURLToPath(new URL("../node_modules/.cache/jiti", import.meta.url))
const { main } = await createJiti(import.meta.url, { fsCache }).import("./cli/main.ts")
process.exitCode = await main(process.argv.slice(2))
