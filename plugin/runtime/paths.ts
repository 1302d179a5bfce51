import os from "node:os"
import path from "node:path"
import { xdgConfig, xdgData } from "xdg-basedir"

// OpenCode uses XDG paths on every system.
export const dataDirectory: string = path.join(xdgData ?? os.tmpdir(), "opencode")
export const configDirectory: string = path.join(xdgConfig ?? os.tmpdir(), "opencode")
export const logFile: string = path.join(dataDirectory, "plugin-schema-fix.log")
