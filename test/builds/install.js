import { installOnce } from "../support/install-once.js"

installOnce(new URL(".", import.meta.url), "ripgrep and a language server")
