import os from "node:os"
import path from "node:path"

// OpenCode uses XDG paths on every system. xdg-basedir is not used, because a patched 2.x would not have it.
const dataHome = process.env.XDG_DATA_HOME || path.join(os.homedir(), ".local", "share")
const configHome = process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config")

export const dataDirectory: string = path.join(dataHome, "opencode")
export const configDirectory: string = path.join(configHome, "opencode")
export const logFile: string = path.join(dataDirectory, "plugin-schema-fix.log")
