import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { block, play } from "./play"

const DOUBLE = "def double(x):\n    return x * 2\n"
const ADD = "def add(a, b):\n    return a - b\n"
const FIXED_ADD = "def add(a, b):\n    return a + b\n"
const MATH = `${DOUBLE}\n\n${ADD}`
const FIXED = `${DOUBLE}\n\n${FIXED_ADD}`
const FIX = "Fix add in math.py."
const NOTES = "alpha\nbeta\ngamma\ndelta\n"
const py = (code: string) => block("python", code)

/** A title, the files, the prompt, a reply that the model gives twice if it is asked again, and the result. */
type Case = [string, Record<string, string>, string, string, string | Record<string, string>]

function check(cases: Case[]) {
  test.each(cases)("%s", async (_, files, prompt, reply, expected) => {
    expect(await play(files, prompt, [reply, reply])).toEqual(expected)
  })
}
const inMath = (title: string, reply: string, expected: string, prompt = FIX): Case => {
  return [title, { "math.py": MATH }, prompt, reply, expected.includes("\n") ? { "math.py": expected } : expected]
}

describe("a block is saved:", () =>
  check([
    inMath("with no name, if one file is named", `Sure.\n\n${py(FIXED)}\nIt adds now. Let me know!`, FIXED),
    ...["math.py", "**math.py**", "### `math.py`", "File: math.py", "Here is the new `math.py`:"].map((label) =>
      inMath(`under ${label}`, `${label}\n${py(FIXED)}`, FIXED),
    ),
    ...["python:math.py", 'python title="math.py"', "math.py", ""].map((info) =>
      inMath(`as "${info}"`, block(info, FIXED), FIXED),
    ),
    [
      "with a function that has become a method",
      { "a.py": ADD },
      "Make a class of a.py",
      py("class A:\n    def add(self, a, b):\n        return a - b"),
      { "a.py": "class A:\n    def add(self, a, b):\n        return a - b\n" },
    ],
    inMath("without the comment that names it", py(`# math.py\n${FIXED}`), FIXED),
    inMath("beside the old code", `Before:\n${py(ADD)}After:\n${py(FIXED_ADD)}`, FIXED),
    inMath(
      "beside an example and a command",
      `${py(FIXED)}${py("print(add(1, 2))")}${block("bash", "python math.py")}`,
      FIXED,
    ),
    inMath("from an indented list", `1. Use this:\n${py(FIXED).replace(/^(?=.)/gm, "   ")}`, FIXED),
    [
      "with the file's CRLF",
      { "a.py": ADD.replaceAll("\n", "\r\n") },
      "Fix a.py",
      py(FIXED_ADD),
      { "a.py": FIXED_ADD.replaceAll("\n", "\r\n") },
    ],
    [
      "with no final line break, like the file",
      { "a.py": ADD.trim() },
      "Fix a.py",
      py(FIXED_ADD),
      { "a.py": FIXED_ADD.trim() },
    ],
    [
      "to a path with spaces",
      { "my code/a b.py": ADD },
      "Fix `my code/a b.py`.",
      py(FIXED_ADD),
      { "my code/a b.py": FIXED_ADD },
    ],
    [
      "to the file whose folders were left out",
      { "src/a.py": ADD },
      "Fix a.py",
      `a.py\n${py(FIXED_ADD)}`,
      { "src/a.py": FIXED_ADD },
    ],
    [
      "to a new file",
      {},
      "Create index.html with a heading.",
      block("html", "<h1>Hi</h1>"),
      { "index.html": "<h1>Hi</h1>\n" },
    ],
    [
      "to a new file that the model names",
      {},
      "Write a greeter.",
      `hi.py\n${py("print(1)")}`,
      { "hi.py": "print(1)\n" },
    ],
    ["to a new script", {}, "Create run.sh.", block("bash", "#!/bin/sh\nmake"), { "run.sh": "#!/bin/sh\nmake\n" }],
    ["to an empty file", { "a.py": "" }, "Put add in a.py.", py(ADD), { "a.py": ADD }],
    [
      "for each of two files",
      { "a.py": ADD, "b.txt": NOTES },
      "Fix a.py and b.txt",
      `a.py\n${py(FIXED_ADD)}b.txt\n${block("", `${NOTES}pi`)}`,
      { "a.py": FIXED_ADD, "b.txt": `${NOTES}pi\n` },
    ],
    [
      "with the fences that it holds",
      { "a.md": "# A\n" },
      "Add usage to a.md",
      block("markdown", `# A\n${block("sh", "make")}End`),
      { "a.md": `# A\n${block("sh", "make")}End\n` },
    ],
    [
      "without an import that it no longer needs",
      { "a.py": "import math\n\ndef f(x):\n    return math.sqrt(x)\n" },
      "Use ** in a.py",
      py("def f(x):\n    return x ** 0.5"),
      { "a.py": "def f(x):\n    return x ** 0.5\n" },
    ],
  ]))

describe("nothing is saved from:", () =>
  check([
    inMath("prose", "It is done.", "no-code"),
    inMath("a question", "Should it take floats?", "ends"),
    inMath("a block that awaits approval", `${py(FIXED)}Shall I apply this?`, "ends"),
    inMath(
      "a block that was only to be shown",
      py(FIXED),
      "ends",
      "Show a fix for math.py, but don't change anything.",
    ),
    inMath("the file as it is", py(MATH), "unchanged"),
    inMath("a command", block("bash", "sed -i s/-/+/ math.py"), "command"),
    inMath("a command under the file's name", `math.py\n${block("sh", `cat > math.py <<EOF\n${FIXED}EOF`)}`, "command"),
    inMath("a command with no language", `math.py\n${block("", `cat > math.py <<EOF\n${FIXED}EOF`)}`, "no-file"),
    inMath("an example", py("from math import add\nprint(add(1, 2))"), "no-file"),
    inMath("output", `math.py\n${block("console", MATH)}`, "no-file"),
    inMath("a diff", `math.py\n${py(`@@ -1,2 +1,2 @@\n${MATH}+    return a + b`)}`, "no-file"),
    inMath("a search and a replacement", py(`<<<<<<< SEARCH\n${MATH}=======\n${FIXED}>>>>>>> REPLACE`), "no-file"),
    inMath("another language", block("js", "function add(a, b) { return a + b }\nfunction double(x) {}"), "no-file"),
    inMath("a block that does not end", py(FIXED).slice(0, -4), "cut-off"),
    inMath("two versions", `${py(FIXED)}Or:\n${py(FIXED.replace("a + b", "sum([a, b])"))}`, "several"),
    inMath("an invented name", `answer.py\n${py(FIXED)}`, "no-file", "Make add in math.py add."),
    inMath("a block for another file, by its sentence", `Put this in other.py:\n${py(FIXED)}`, "no-file"),
    inMath("a path outside the project", `../math.py\n${py(FIXED)}`, "no-file"),
    inMath(
      "tests for the file",
      py("def test_add():\n    assert add(1, 2) == 3"),
      "no-file",
      "Write tests for math.py",
    ),
    [
      "a block with no name, among two files",
      { "a.py": ADD, "b.py": DOUBLE },
      "Fix a.py and b.py",
      py(FIXED_ADD),
      "no-file",
    ],
    [
      "a block with no name, when a copy is wanted",
      { "a.py": ADD },
      "Create b.py like a.py, but right.",
      py(FIXED_ADD),
      "no-file",
    ],
    ["a block with no name, when no file is named", { "a.py": ADD }, "Fix add.", py(FIXED_ADD), "no-file"],
    ["a block for a name with a slip", { "a.py": ADD }, "Fix aa.py", `aa.py\n${py(FIXED_ADD)}`, "no-file"],
    ["a block for a file that was not read", { "a.py": MATH }, "Fix add.", `a.py\n${py(FIXED_ADD)}`, "read a.py"],
    ["a program that would make the file", {}, "Create a.py.", py('open("a.py", "w").write("x")'), "no-file"],
    ["a bare command for a new file", {}, "Create a.txt.", block("", "ls -la"), "no-file"],
    ["how to run a new script", {}, "Create run.sh.", `run.sh\n${block("bash", "chmod +x run.sh")}`, "command"],
    ["a call in JSON", {}, "Create a.json.", block("json", '{"name": "write", "arguments": {}}'), "no-file"],
    [
      "an example that a file holds",
      { "a.md": `b.json\n${block("json", "{}")}` },
      "Add a title to a.md",
      `b.json\n${block("json", "{}")}`,
      "no-file",
    ],
    ["Markdown whose end is not clear", {}, "Create a.md", block("md", `# A\n${block("", "make")}End`), "nested"],
    [
      "a reply in which one of two files is in doubt",
      { "a.py": ADD, "b.txt": NOTES },
      "Fix a.py and b.txt",
      `a.py\n${py(FIXED_ADD)}b.txt\n${block("", "beta")}`,
      "partial",
    ],
  ]))

const CLASS =
  'class A:\n    """Doc."""\n\n    @cached\n    def one(self):\n        return 1\n\n    def two(self):\n        return 2\n'
const ONE = "def one(self):\n    return 11\n"
const indented = (code: string) => code.replace(/^(?=.)/gm, "    ")
const SCRIPT = `#!/usr/bin/env python\n# Licence: MIT\n\nimport sys\n\n${ADD}\nprint(add(1, len(sys.argv)))\n`
const JS =
  'import { a } from "a"\n\nexport const f = (x) => {\n  return a(x)\n}\n\nexport class B {\n  m(y) {\n    return y\n  }\n\n  n() {\n    return `\n}`\n  }\n}\n'
const GO = "package a\n\nfunc (a *A) Run() int {\n\treturn 1\n}\n\nfunc (b *B) Run() int {\n\treturn 2\n}\n"
const C = "#include <stdio.h>\n\nstatic int one(void)\n{\n  return 1;\n}\n\nint main(void) {\n  return one();\n}\n"
const replaced = (title: string, name: string, text: string, code: string, from: string, to: string): Case => {
  return [title, { [name]: text }, `Fix ${name}`, block("", code), { [name]: text.replace(from, to) }]
}

describe("a part of a program takes the place of that part:", () =>
  check([
    inMath("one function", py(FIXED_ADD), FIXED),
    inMath("one function after a placeholder", py(`# ... rest unchanged\n\n${FIXED_ADD}`), FIXED),
    inMath(
      "one function, though the prompt removes something",
      py(FIXED_ADD),
      FIXED,
      "Remove the minus from add in math.py, as in double.",
    ),
    inMath(
      "one function, when the other is not to be removed",
      py(FIXED_ADD),
      FIXED,
      "Fix math.py. Do not remove double.",
    ),
    inMath(
      "a function with a new helper and import",
      py("import operator\n\ndef op():\n    return operator.add\n\ndef add(a, b):\n    return op()(a, b)"),
      `import operator\n\n${DOUBLE}\n\ndef op():\n    return operator.add\n\n\ndef add(a, b):\n    return op()(a, b)\n`,
    ),
    inMath(
      "a new function",
      `math.py\n${py("def neg(x):\n    return -x")}`,
      `${MATH}\n\ndef neg(x):\n    return -x\n`,
      "Add neg to math.py",
    ),
    replaced("a function among statements", "a.py", SCRIPT, FIXED_ADD, "a - b", "a + b"),
    replaced(
      "a function whose import was left out",
      "a.py",
      "from typing import List\n\ndef f(x: List):\n    return 1\n",
      "def f(x: List):\n    return 2",
      "1",
      "2",
    ),
    replaced("a method in its class", "a.py", CLASS, `class A:\n${indented(ONE)}`, "1", "11"),
    replaced("a method alone", "a.py", CLASS, ONE, "1", "11"),
    replaced("an indented method", "a.py", CLASS, indented(ONE), "1", "11"),
    replaced("an arrow function", "a.js", JS, "export const f = (x) => {\n  return a(-x)\n}", "a(x)", "a(-x)"),
    replaced("a method of JavaScript", "a.js", JS, "m(y) {\n  return -y\n}", "return y", "return -y"),
    replaced("a method with a brace in a string", "a.js", JS, "n() {\n  return 0\n}", "`\n}`", "0"),
    replaced("a method of Go", "a.go", GO, "func (b *B) Run() int {\n\treturn 3\n}", "2", "3"),
    replaced("a function of C", "a.c", C, "static int one(void)\n{\n  return 2;\n}", "1", "2"),
    replaced("a function that divides", "a.py", MATH, ADD.replace("a - b", "int(a // b)"), "a - b", "int(a // b)"),
    replaced(
      "a function above a call of done",
      "a.js",
      "function f() {\n  a()\n}\ndone()\n",
      "function f() {\n  b()\n}",
      "a()",
      "b()",
    ),
    replaced("one constant", "a.ts", "const a = 1\nconst b = 2\n", "const b = 3", "2", "3"),
  ]))

const PACKAGE = '{\n  "name": "a",\n  "port": 80,\n  "private": true\n}\n'
const partial = (title: string, name: string, text: string, code: string, prompt = "Fix"): Case => {
  return [title, { [name]: text }, `${prompt} in ${name}`, `${name}\n${block("", code)}`, "partial"]
}

describe("a part with no clear place is never the whole file, even when it comes again:", () =>
  check([
    partial("one line of a function", "a.py", MATH, "    return a + b"),
    partial("an unchanged function", "a.py", MATH, ADD),
    partial("a function under another name", "a.py", ADD, FIXED_ADD.replace("add", "plus")),
    partial("a function with an example", "a.py", MATH, `${FIXED_ADD}\nprint(add(1, 2))`),
    partial("a stub for the other function", "a.py", MATH, `def double(x):\n    pass\n\n${FIXED_ADD}`),
    partial("dots for the other function", "a.py", MATH, `def double(x): ...\n\n${FIXED_ADD}`),
    partial("a method that two classes have", "a.py", `${CLASS}\n${CLASS.replace("A", "B")}`, ONE),
    partial(
      "one of two overloads",
      "A.java",
      "class A {\n  int f() {\n    return 1;\n  }\n  int f(int x) {\n    return x;\n  }\n}\n",
      "class A {\n  int f() {\n    return 2;\n  }\n}",
    ),
    partial("one row of a table", "a.py", 'T = {\n  "a": 1,\n  "b": 2,\n  "c": 3,\n}\n', 'T = {\n  "b": 5,\n}'),
    partial("spaces for a file with tabs", "a.py", CLASS.replaceAll("    ", "\t"), ONE),
    partial(
      "a removal of what is still used",
      "a.py",
      `${DOUBLE}\nprint(double(1))\n`,
      "print(double(2))",
      "Remove double",
    ),
    partial("one key of JSON", "a.json", PACKAGE, '{\n  "port": 81\n}'),
    partial("one key of JSON on one line", "a.json", '{"name": "a", "port": 80, "private": true}\n', '{"port": 81}'),
    partial(
      "one key of JSON beside new ones",
      "a.json",
      PACKAGE,
      '{\n  "port": 81,\n  "host": "h",\n  "tls": false\n}',
    ),
    partial("one line of text", "a.txt", NOTES, "BETA", "Replace beta by BETA"),
    partial("the lines to append", "a.txt", NOTES, "one\ntwo\nthree\nfour\nfive", "Append five numbers"),
    partial("the line to append to a single line", "a.txt", "milk\n", "eggs", "Add eggs"),
    partial("the top of a text", "a.txt", NOTES, "alpha\nBETA\n..."),
    partial("a text with dots for one line", "a.txt", NOTES, "alpha\nBETA\ngamma\n..."),
    partial("what to remove", "a.txt", NOTES, "gamma", "Remove gamma"),
    partial("the function to remove", "a.py", MATH, ADD, "Remove add"),
    partial("the part to refactor, with an example", "a.py", MATH, `${FIXED_ADD}\nprint(add(1, 2))`, "Refactor add"),
    partial("the part to rewrite", "a.md", `# Intro\nold\n# More\n${NOTES}`, "# Intro\nnew", "Rewrite the intro"),
    partial(
      "a comment for the other function",
      "a.js",
      "function f() {\n  a()\n}\nfunction g() {\n  b()\n}\n",
      "function f() {\n  // wie zuvor\n}\nfunction g() {\n  c()\n}",
    ),
    partial(
      "a new class with a method of the same name",
      "a.py",
      ADD,
      "class Bag:\n    def add(self, x):\n        self.x = x",
    ),
    partial("one rule of CSS", "a.css", "a {\n  color: red;\n}\nb {\n  color: blue;\n}\n", "b {\n  color: green;\n}"),
  ]))

describe("a removal is saved", () => {
  test.each([
    ["Remove the double function from a.py.", "a.py", MATH, ADD],
    ["Rename add to plus in a.py.", "a.py", MATH, MATH.replace("add", "plus")],
    ["Delete the line gamma from a.txt", "a.txt", NOTES, NOTES.replace("gamma\n", "")],
  ])("at once after: %s", async (prompt, name, text, code) => {
    expect(await play({ [name]: text }, prompt, [block("", code)])).toEqual({ [name]: code })
  })

  test("at the second time, if the prompt does not say what is to go", async () => {
    const [files, prompt] = [{ "a.py": MATH }, "Remove unused functions from a.py."]
    expect(await play(files, prompt, [py(ADD)])).toBe("partial")
    expect(await play(files, prompt, [py(ADD), py(ADD)])).toEqual({ "a.py": ADD })
    expect(await play(files, prompt, [py(ADD), py(DOUBLE)])).toBe("partial")
  })
})

const functions = (count: number) =>
  Array.from({ length: count }, (_, index) => `def f${index}(x):\n    return x + ${index}\n`)

describe("in a file that is too large to show,", () => {
  const large = functions(1500).join("\n")
  const changed = py("def f7(x):\n    return x - 7")
  check([
    [
      "a function that the prompt names is replaced",
      { "a.py": large },
      "Fix f7 in a.py",
      changed,
      { "a.py": large.replace("x + 7\n", "x - 7\n") },
    ],
    [
      "a function that the model has not seen is not",
      { "a.py": large },
      "Fix f8 in a.py",
      `a.py\n${changed}`,
      "too-large",
    ],
    ["text is not replaced", { "a.txt": large }, "Shorten a.txt", `a.txt\n${block("", "short")}`, "too-large"],
  ])
})

test("whichever functions a block has, the others stay as they are", async () => {
  const all = functions(6)
  const edited = (index: number) => all[index].replace("+", "*")
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 1, maxLength: 5 }), async (picked) => {
      const result = await play({ "a.py": all.join("\n") }, "Fix a.py", [py(picked.map(edited).join("\n"))])
      expect(result).toEqual({
        "a.py": all.map((old, index) => (picked.includes(index) ? edited(index) : old)).join("\n"),
      })
    }),
    { seed: 1, numRuns: 30 },
  )
})
