/** A project's files and their content. */
export type Files = Record<string, string>

export interface Task {
  name: string
  prompt: string
  files: Files
  /** The files that the task makes or changes, each with what it must then hold. All others must stay as they are. */
  expected: Files
}

const SETTINGS = "[server]\nhost = localhost\nport = 8080\n"
const MATH = "def double(x):\n    return x * 2\n\n\ndef add(a, b):\n    return a - b\n"
const GREETING = 'function greet(name) {\n  return "Hello, " + name\n}\n\nconsole.log(greet("world"))\n'
const WINDOWS_SETTINGS = `${SETTINGS}\n[log]\nlevel = info\n`.replaceAll("\n", "\r\n")
const JOBS = `import time


class Worker:
    def drain(self, queue):
        for job in queue:
            while not job.done:
                try:
                    job.run()
                except OSError:
                    if job.tries < 3:
                        time.sleep(1)
                    else:
                        raise
`
const METRES = {
  Microns: 0.000001,
  Millimetres: 0.001,
  Centimetres: 0.01,
  Inches: 0.0254,
  Hands: 0.1016,
  Links: 0.201,
  Feet: 0.3048,
  Cubits: 0.4572,
  Yards: 0.9144,
  Fathoms: 1.829,
  Rods: 5.029,
  Chains: 20.12,
  Cables: 185.2,
  Furlongs: 201.2,
  Kilometres: 1000,
  Miles: 1609,
  NauticalMiles: 1852,
  Leagues: 4828,
  Megametres: 1000000,
  LightSeconds: 299792458,
}

/** With `mile` at 1000, the line to change also occurs for kilometres, so an edit has to quote more than that line. */
function units(mile: number): string {
  return Object.entries({ ...METRES, Miles: mile })
    .map(([unit, metres]) => `export function from${unit}(n) {\n  return n * ${metres}\n}\n`)
    .join("\n")
}

function backup(suffix: string): string {
  return `#!/bin/sh\nLOCK=/tmp/backup.${suffix}\ntouch "$LOCK"\ntar czf "$1.tgz" "$1"\nrm "$LOCK"\n`
}

function release(version: string): Files {
  return {
    "setup.cfg": `[metadata]\nname = demo\nversion = ${version}\n`,
    "version.py": `VERSION = "${version}"\n`,
    "README.md": `# demo\n\nThe latest release is ${version}.\n`,
  }
}

export const tasks: Task[] = [
  {
    name: "create",
    prompt: "Create the file hello.txt with the content: Hello, world!",
    files: {},
    expected: { "hello.txt": "Hello, world!" },
  },
  {
    name: "lines",
    prompt: "Create the file colors.txt with these three words, each on its own line: red, green, blue",
    files: {},
    expected: { "colors.txt": "red\ngreen\nblue" },
  },
  {
    name: "json",
    prompt: 'Create the file config.json with the content: {"name": "demo", "port": 3000}',
    files: {},
    expected: { "config.json": '{"name": "demo", "port": 3000}' },
  },
  {
    name: "escapes",
    prompt: 'Create the file pattern.py with the content: DIGITS = r"\\d+"',
    files: {},
    expected: { "pattern.py": 'DIGITS = r"\\d+"' },
  },
  {
    name: "two-files",
    prompt: "Create the file a.txt with the content alpha, and the file b.txt with the content beta.",
    files: {},
    expected: { "a.txt": "alpha", "b.txt": "beta" },
  },
  {
    name: "replace",
    prompt: "In the file settings.ini, replace 8080 with 9090.",
    files: { "settings.ini": SETTINGS },
    expected: { "settings.ini": SETTINGS.replace("8080", "9090") },
  },
  {
    name: "rename",
    prompt: "In the file greet.js, replace every occurrence of greet with welcome.",
    files: { "greet.js": GREETING },
    expected: { "greet.js": GREETING.replaceAll("greet", "welcome") },
  },
  {
    name: "fix",
    prompt: "The function add in the file calc.py subtracts. Edit the file so that it returns a + b.",
    files: { "calc.py": MATH },
    expected: { "calc.py": MATH.replace("a - b", "a + b") },
  },
  {
    name: "append",
    prompt: "Add the line milk to the end of the file shopping.txt. Keep the lines that it has.",
    files: { "shopping.txt": "bread\neggs\n" },
    expected: { "shopping.txt": "bread\neggs\nmilk" },
  },
  {
    name: "copy",
    prompt: "Read the file code.txt, then write the word that it holds to the file answer.txt.",
    files: { "code.txt": "marigold\n" },
    expected: { "answer.txt": "marigold" },
  },
  {
    name: "indented",
    prompt: "Read the file jobs.py, then edit it so that a failed job sleeps for 5 seconds instead of 1.",
    files: { "jobs.py": JOBS },
    expected: { "jobs.py": JOBS.replace("sleep(1)", "sleep(5)") },
  },
  {
    name: "long-file",
    prompt: "Read the file units.js, then edit it so that the function fromMiles multiplies by 1609 instead of 1000.",
    files: { "units.js": units(1000) },
    expected: { "units.js": units(1609) },
  },
  {
    name: "crlf",
    prompt: "Read the file app.ini, then edit it to add the line timeout = 30 right after the line port = 8080.",
    files: { "app.ini": WINDOWS_SETTINGS },
    expected: { "app.ini": WINDOWS_SETTINGS.replace("8080\r\n", "8080\r\ntimeout = 30\r\n") },
  },
  {
    name: "dollar",
    prompt: "Read the file backup.sh, then edit it so that LOCK is /tmp/backup.$$ instead of /tmp/backup.lock",
    files: { "backup.sh": backup("lock") },
    expected: { "backup.sh": backup("$$") },
  },
  {
    name: "three-files",
    prompt: "Change the version from 1.4.0 to 1.5.0 in each of the files setup.cfg, version.py and README.md.",
    files: release("1.4.0"),
    expected: release("1.5.0"),
  },
]
