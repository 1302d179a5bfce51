/** Everything that toolmend knows about one kind of server. To add a server, write one and list it in `all.ts`. */
export interface Server {
  /** Its name in the log and in doctor's report. */
  kind: string
  /** The ways to ask it for its window. They are all tried at once, and the first window to arrive is used. */
  readers: WindowReader[]
  traits?: Traits
  errors?: ErrorWordings
  advice: Advice
}

/**
 * Resolves to `undefined` when the server is of another kind, and has no `window` while the model is not loaded.
 * Its `traits` are those that depend on the server's version, and are added to the record's.
 * A reader must not make the server load a model, and must not report the length that a model was trained for.
 */
export type WindowReader = (get: Get, model: string) => Promise<{ window?: number; traits?: Traits } | undefined>

/** GETs a path under the server's root (or, with `api`, under its base URL). Anything but JSON gives `undefined`. */
export type Get = (path: string, options?: { api?: boolean; query?: Record<string, string> }) => Promise<unknown>

export interface Traits {
  /** It accepts any `max_tokens`. Other servers refuse a request whose prompt and `max_tokens` do not fit together. */
  acceptsAnyMaxTokens?: true
  /** It drops old messages from a prompt that is too long, and counts only the rest in its usage. */
  dropsOldMessages?: true
  /** The window that it states comes from a config or a table, so an error or an accepted prompt may prove it wrong. */
  statesUncheckedWindow?: true
  /** Its readers also match other servers, so it is believed only when no other record recognises the server. */
  isFallback?: true
  /** Any request under a base URL with such a path loads the model. */
  loadingPath?: RegExp
}

/**
 * How a server words its errors. Every error is compared with the wordings of all servers, because a proxy passes on
 * the words of the server behind it.
 */
export interface ErrorWordings {
  /** The request does not fit the window. Most such errors already match the pattern in `common-errors.ts`. */
  overflow?: RegExp[]
  /** The cache that parallel requests share is full, which ends all of them, however small. */
  sharedCacheFull?: RegExp[]
  /** The server's parser failed on what the model wrote. */
  parser?: RegExp[]
  /** The first group captures the model's output, where a parser error quotes it. */
  quotedOutput?: RegExp[]
  rejections?: Rejection[]
}

/** An error with which a server turns down the shape of a request. */
export interface Rejection {
  /** `no-tools` means that tool calls are unavailable. `features/requests` has a repair for each of the others. */
  kind: "system-messages" | "system-role" | "prefill" | "roles" | "parallel-calls" | "history" | "schema" | "no-tools"
  wording: RegExp
  /** The cause and the setting to change, which the user is told when the request cannot be repaired. */
  advice?: string
}

export interface Advice {
  /** How to give the model a window of `size` tokens. */
  enlargeWindow(size: number): string
  /** How to make the server parse the model's tool calls. */
  parseCalls?: string
}
