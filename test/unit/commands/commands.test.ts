import { expect, test } from "bun:test"
import { hazardOf } from "../../../plugin/features/commands/hazards"
import { environmentFor } from "../../../plugin/features/commands/hooks"
import { admitCall } from "../../../plugin/hosts/call-features"
import { pipelineWith } from "../../support/pipeline"

test.each([
  "npm run dev &",
  "cd web && npm start &\nsleep 2; curl localhost:3000",
  "nohup python -m http.server & echo started",
  "node server.js > out.log &",
  "node server.js 2>/dev/null &",
  "(npm run dev &)",
  "a > a.log 2>&1 & b &",
  "cat > a.js <<'EOF'\nserve()\nEOF\nnode a.js &",
])("holds the call open: %j", (command) => expect(hazardOf(command)?.kind).toBe("background"))

test.each([
  "cat > main.rs <<< 'EOF'\nfn main() {}\nEOF",
  "cat > main.rs <<<EOF",
  "cat <<< 'END' > a.txt\nit's here\nEND",
  "tee a.txt <<< 'EOF\ntext\nEOF'",
])("is a here-document with three signs: %j", (command) => expect(hazardOf(command)?.kind).toBe("here-string"))

test.each([
  "make && make test |& tee log",
  "npm run dev > dev.log 2>&1 &",
  "npm run dev &> /dev/null & sleep 1",
  "(a; b) >log 2>err &",
  "(sleep 1; a) & (b) & wait",
  "npm start & sleep 2; curl localhost; kill %1",
  "echo 'a & b' \"c & d\" e \\& f 2>&1 # g & h",
  "curl localhost/?a=1&b=2",
  "echo $(( 6 & 3 ))",
  "cat > a.c << 'EOF'\nint x = a & b; // it's\nEOF",
  "cat <<-EOF > a.sh\n\tserve &\n\tEOF",
  "case $a in x) b ;& y) c ;; esac",
  '& "C:\\tools\\a.exe"; & b',
  "tr a-z A-Z <<< 'eof' > up.txt",
  "grep -c EOF <<< 'EOF'",
  "cat > status <<< 'READY'",
  "echo \"cat > a <<< 'EOF'\"",
  "cat > a.sh << 'END'\ncat <<< EOF\nEOF\nEND",
])("is left alone: %j", (command) => expect(hazardOf(command)).toBeUndefined())

function admitting(options = {}) {
  const { runtime, pipeline, session } = pipelineWith(options)
  return (tool: string, args: object, commandHazards: any = ["background"]) => {
    session.stepStarted({ providerID: "local", id: "m" })
    return admitCall(runtime, pipeline.call("one", "a", tool), args, { directory: "/my [app]", commandHazards })
  }
}

test("a command is stopped once, and only where it is a hazard and the guard is on", () => {
  const [admit, args] = [admitting(), { command: "serve &" }]
  expect(admit("bash", args, [])).toBeUndefined()
  expect(admitting({ commandGuard: false })("bash", args)).toBeUndefined()
  expect(() => admit("bash", args)).toThrow("> output.log 2>&1 &")
  expect(admit("bash", { ...args, description: "again" })).toBeUndefined()
})

test.each([
  [60, 60_000],
  [600, 120_000],
  [1000, undefined],
  [0, undefined],
])("a timeout of %d becomes %p", (timeout, repaired) => {
  expect((admitting()("shell", { command: "make", timeout }) as any)?.timeout).toBe(repaired)
})

test.each([
  ["glob", { pattern: "/my [app]/src/**/*.ts" }, { pattern: "src/**/*.ts" }],
  ["glob", { pattern: "/my [app]/src/*.ts", path: "src" }, { pattern: "/*.ts", path: "src" }],
  ["grep", { pattern: "/my [app]/a", include: "/my [app]/a/*" }, { pattern: "/my [app]/a", include: "a/*" }],
  ["glob", { pattern: "/my [app]2/*.ts" }, undefined],
  ["glob", { pattern: "/src/*.ts" }, undefined],
])("an absolute pattern is made relative only inside the searched folder: %s %j", (tool, args, repaired) => {
  expect(admitting()(tool, args)).toEqual(repaired as any)
})

test("git gets no editor, unless the command chooses its own", () => {
  expect(environmentFor("git commit --amend")).toMatchObject({ GIT_EDITOR: "true", GIT_TERMINAL_PROMPT: "0" })
  expect(environmentFor("EDITOR=./fix git rebase -i main")).toEqual({ GIT_TERMINAL_PROMPT: "0" })
  expect(environmentFor("npm test")).toEqual({})
})
