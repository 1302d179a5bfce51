import { installOnce } from "../support/install-once.js"

installOnce(new URL(".", import.meta.url), "three releases of OpenCode (1.5 GB)")
