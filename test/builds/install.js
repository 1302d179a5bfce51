import { installOnce } from "../support/install-once.js"

installOnce(new URL(".", import.meta.url), "OpenCode 1.18.21, 1.19.5 and 2.2.5 (1.5 GB)")
