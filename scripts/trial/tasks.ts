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
]

/** Whether the project holds just what the task asked for. Space at a file's end, and JSON's layout, are free. */
export function isFinished({ files, expected }: Task, actual: Files): boolean {
  const wanted = Object.entries({ ...files, ...expected })
  const holds = ([name, text]: [string, string]) => essence(name, actual[name] ?? "") === essence(name, text)
  return Object.keys(actual).length === wanted.length && wanted.every(holds)
}

function essence(name: string, text: string): string {
  if (!name.endsWith(".json")) return text.trimEnd()
  try {
    return JSON.stringify(JSON.parse(text))
  } catch {
    return text
  }
}
