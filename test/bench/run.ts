const AREAS = ["calls", "libraries", "opencode", "files", "syntax", "diagnostics", "prompt", "patch"]

const wanted = process.argv.length > 2 ? process.argv.slice(2) : AREAS
const unknown = wanted.find((area) => !AREAS.includes(area))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${AREAS.join(", ")}`)
  process.exit(2)
}
for (const area of wanted) {
  console.log(`\n# ${area}\n`)
  await (await import(`./${area}.ts`)).run()
}
