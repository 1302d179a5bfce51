// Prints options.schema.json. Run it with `npm run schema`.
import { optionsSchema } from "../../plugin/runtime/options"

const published = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "toolmend options",
  ...optionsSchema,
  // So that a toolmend.json can point an editor at this file.
  properties: { $schema: { type: "string" }, ...optionsSchema.properties },
}
console.log(JSON.stringify(published, null, 2))
