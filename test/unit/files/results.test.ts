// Valid changes that look like damage, and changes that only resemble those. They are constructed and model-labelled.
import { afterEach, describe, expect, test } from "bun:test"
import { apply, GuardedProject } from "./apply"

afterEach(() => GuardedProject.open.forEach((project) => project.remove()))

const kindOf = (result: object | string) => (typeof result === "object" && "kind" in result ? result.kind : "runs")
const write = (name: string, content: string, before?: string) =>
  apply({ name, before, read: !!before, args: { content } })

const PY =
  "import os\n\n\ndef load(path):\n    text = read(path)\n    return text\n\n\ndef save(path, text):\n    write(path, text)\n\n\ndef drop(path):\n    os.remove(path)\n"
const CONF = "host = a\nport = 1\nuser = b\nmode = c\nlevel = d\n"

describe("stop once", () => {
  const rename = { filePath: "a.py", oldString: "id", newString: "key", replaceAll: true }
  const files = { "a.py": "id = valid\n" }

  test("the same call goes through in a later step, however it spells the path", async () => {
    const project = new GuardedProject(files)
    expect(kindOf(await project.send("edit", rename))).toBe("inside-names")
    expect(kindOf(await project.send("edit", rename, { sameStep: true }))).toBe("inside-names")
    await project.send("read", { filePath: "a.py" })
    expect(kindOf(await project.send("edit", { ...rename, newString: "other" }))).toBe("inside-names")
    expect(kindOf(await project.send("edit", { ...rename, filePath: `${project.root}/a.py` }))).toBe("runs")
    expect(project.get("a.py")).toBe("key = valkey\n")
    // One repeat allows one run.
    project.put("a.py", files["a.py"])
    expect(kindOf(await project.send("edit", rename))).toBe("inside-names")
  })

  test("a stray path and its content are stopped together", async () => {
    const project = new GuardedProject({ "src/a.py": "" })
    const call = { filePath: "shop/src/b.py", content: "```py\nx = 1\n```\n" }
    expect(await project.send("write", call)).toMatchObject({ message: expect.stringMatching(/mistake for[^]*fence/) })
    expect(kindOf(await project.send("write", call))).toBe("runs")
  })

  test.each([
    ["empty", "a.py", PY, ""],
    ["placeholder", "a.py", PY, "import os\n# ... rest of the file\n"],
    ["placeholder", ".env", "A=1\nB=secret\n", "A=2\n# existing settings unchanged\n"],
    ["empty", ".env", "A=1\nB=secret\n", "\n"],
    ["debris", "a.py<|im_end|>", undefined, "x = 1\n"],
    ["debris", "a.py</parameter>", undefined, "x = 1\n"],
  ])("certain loss stays refused: %s in %s", async (kind, name, before, content) => {
    const result = await apply({ name, before, args: { content } }, true)
    expect(result).toMatchObject({ kind, message: expect.not.stringMatching(/secret|same call/) })
  })

  test("a file that may not be read is judged by the call's own text", async () => {
    const before = "A=1\nB=2\nC=3\n"
    expect(
      kindOf(await apply({ name: ".env", before, args: { content: "# Existing database settings\nA=2\n" } })),
    ).toBe("runs")
    expect(kindOf(await apply({ name: ".env", args: { content: "A=2\n# ... rest of the file\n" } }))).toBe("runs")
    const args = { oldString: before, newString: "A=2\n# ...\n" }
    expect(kindOf(await apply({ name: ".env", before, args }))).toBe("placeholder")
  })

  test("an edit that creates a file is checked as a write", async () => {
    const args = { oldString: "", newString: "```py\nx = 1\n```\n" }
    expect(kindOf(await apply({ name: "new.py", args }))).toBe("fence")
  })
})

describe("syntax", () => {
  test("a change that breaks it is shown as it would have been", async () => {
    const result = await apply({
      name: "a.py",
      before: PY,
      args: { oldString: "save(path, text):", newString: "save(path, text:" },
    })
    expect(result).toMatchObject({
      kind: "syntax",
      message: expect.stringMatching(/a\.py[^]*\n9: def save\(path, text:\n10: {5}write/),
    })
    expect(result).toMatchObject({ message: expect.not.stringContaining("import os") })
  })

  test("a new file that does not parse is written, with a note", async () => {
    const project = new GuardedProject()
    const result = await project.send("write", { filePath: "a.json", content: '{\n"a": 1\n"b": 2}\n' })
    expect(result).toEqual({ note: expect.stringMatching(/^\(Note: a\.json was written, .* at line 3/) })
    expect(await project.send("write", { filePath: "b.json", content: "{}" })).toEqual({ note: undefined })
  })
})

describe("another encoding", () => {
  const encoded = {
    "latin.py": Buffer.from("# se\xf1al\nn = 1\n", "latin1"),
    "gbk.c": Buffer.from("2f2fd6d0cec40a6e203d20310a", "hex"),
  }
  test.each(Object.keys(encoded))("%s is never edited", async (filePath) => {
    const project = new GuardedProject(encoded)
    for (const [tool, args] of [
      ["edit", { filePath, oldString: "n = 1", newString: "n = 2" }],
      ["edit", { filePath, oldString: "n = 1", newString: "n = 2" }],
      ["write", { filePath, content: project.get(filePath)!.replace("1", "2") }],
      [
        "apply_patch",
        { patchText: `*** Begin Patch\n*** Update File: ${filePath}\n@@\n-n = 1\n+n = 2\n*** End Patch` },
      ],
    ] as const) {
      expect(await project.send(tool, args)).toMatchObject({
        kind: "encoding",
        message: expect.stringContaining("iconv"),
      })
    }
    expect(kindOf(await project.send("write", { filePath, content: "n = 2\n" }))).toBe("runs")
  })
})

test.each([
  ["inside-names", "count = discount", "count"],
  ["inside-names", "user(user_id)", "user"],
  ["inside-names", "80 8080", "80"],
  ["inside-names", "log(a) catalog(b)", "log("],
  ["inside-names", "año daño", "año"],
  ["runs", "getUser getName", "get"],
  ["runs", "a_id b_id", "_id"],
  ["runs", "id $id id-x a.id", "id"],
  ["runs", "item \\nitem", "item"],
  ["runs", "用户 用户名", "用户"],
  ["runs", "a.b x.y .", "."],
])("replaceAll %s in %p", async (kind, before, oldString) => {
  expect(kindOf(await apply({ name: "a.txt", before, args: { oldString, newString: "z", replaceAll: true } }))).toBe(
    kind,
  )
})

test.each([
  ["debris", "a.py", "x = 1\n</parameter>\n</function>\n"],
  ["debris", "a.md", "# Notes\n\nDone.\n</parameter></function>"],
  ["debris", "a.txt", "hello</arg_value></tool_call>"],
  ["debris", "a.txt", 'hello<|"|>}<tool_call|>'],
  ["debris", "a.js", 'log("hi<|"|>)\n'],
  ["debris", "a.md", "Done.<|im_end|>\n"],
  ["debris", "a.md", "Done.\n<end_of_turn>\n"],
  ["debris", "a.yml", "a: 1<｜tool▁call▁end｜>"],
  ["debris", "a.go", "package a\n<|channel>thought\nfunc f() {}\n"],
  ["debris", "a.py", "<think>\nplan\n</think>\nx = 1\n"],
  ["debris", "a.py", "x = 1\n...[truncated]\n"],
  ["debris", "a.md", "It began with... [truncated]"],
  ["debris", "a.js", 'const text = "It began...[truncated]'],
  ["runs", "a.py", "STOP = [\"<|im_end|>\", '</tool_call>']\n"],
  ["runs", "a.py", 'T = """\nx</parameter>\n</function>\n...[truncated]\n"""\n'],
  ["runs", "a.py", "x = 1  # ends at <|im_end|>\n"],
  ["runs", "a.js", "const call = /<tool_call>(.*)<\\/tool_call>/\n/* Strips\n</think> */\n"],
  ["runs", "a.js", 'const cut = (s) => s.slice(0, 9) + "...[truncated]"\n'],
  ["runs", "a.md", "Calls end in `</function>`, or in </tool_call> for Qwen.\n\n```\n<|im_end|>\n```\n"],
  ["runs", "a.xml", '<function name="f">\n<parameter>a</parameter>\n</function>\n'],
  ["runs", "a.yml", "stop:\n  - <|im_end|>\n"],
  ["runs", "tokens.txt", "<|im_start|>\n<|im_end|>\n"],
  ["runs", "Modelfile", "FROM x\nPARAMETER stop <|im_end|>\n"],
  ["runs", "t.jinja", "{{ bos }}<start_of_turn>user\n{{ text }}<end_of_turn>\n"],
  ["runs", "reply.txt", "<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>\n"],
  ["runs", "a.md", "<tool_call>\n</tool_call>\nx</arg_value>"],
  ["debris", "a.py", "x = 1\n# done</parameter></function>"],
  ["debris", "a.md", "# T\n<|channel>thought\nhm<channel|>\ntext\n"],
  ["debris", "a.md", "one ...[truncated] two\n"],
  ["runs", "a.rb", "T = <<~X\n  <|im_start|>user\n  hi<|im_end|>\nX\n"],
  ["runs", "a.rs", 'const T: &str = r#"\nhi<|im_end|>\n"#;\n'],
  ["runs", "a.js", "export const end = /<|im_end|>/\n"],
  ["debris", "a.md", "Done. </parameter></function>"],
  ["runs", "A.hs", "p = a <|> b\n"],
])("template debris: %s for %s with %p", async (kind, name, content) => {
  expect(kindOf(await write(name, content))).toBe(kind)
})

describe("a part of a file sent as the whole", () => {
  const JAVA =
    "class A\n{\n    int a()\n    {\n        return 1;\n    }\n\n    int b()\n    {\n        return 2;\n    }\n}\n"
  const GO = "package m\n\nfunc (s *S) A() int {\n\treturn 1\n}\n\nfunc (s *S) B() int {\n\treturn 2\n}\n"
  const JS = "export const a = (x) => x + 1\nexport const b = (x) => x + 2\nexport const c = (x) => x + 3\n"
  const JSON_ = '{\n  "name": "a",\n  "version": "1",\n  "scripts": {\n    "test": "t"\n  }\n}\n'
  test.each([
    ["fragment", "a.py", PY, "def save(path, text):\n    write(path, text.strip())\n"],
    ["fragment", "a.py", PY, "import os\nimport sys\n\n\ndef drop(path):\n    os.unlink(path)\n"],
    ["fragment", "a.py", PY, "def drop(path, force):\n    remove(path, force)\n"],
    ["fragment", "a.py", PY, "def drop(path):\n" + "    log(path)\n".repeat(20)],
    ["fragment", "a.py", `${PY}class C:\n    def a(self):\n        return 1\n`, "def a(self):\n    return 2\n"],
    ["fragment", "a.py", "A = 1\n\ndef f():\n    return A\n\nprint(f())\n", "def f():\n    return A + 1\n"],
    ["fragment", "a.sh", "a() {\n  echo 1\n}\nb() {\n  echo 2\n}\na\nb\n", "b() {\n  echo 3\n}\n"],
    ["runs", "A.java", JAVA.replace("int a", "A"), JAVA.replace("int a", "A").replace(/\d/g, "0")],
    ["fragment", "A.java", JAVA, "class A\n{\n    int b()\n    {\n        return 3;\n    }\n}\n"],
    ["fragment", "m.go", GO, "package m\n\nfunc (s *S) B() int {\n\treturn 3\n}\n"],
    ["fragment", "a.js", JS, "export const b = (x) => x + 4\n"],
    ["fragment", "a.json", JSON_, '{\n  "scripts": {\n    "test": "u"\n  }\n}\n'],
    ["fragment", "a.conf", CONF, "port = 2\n"],
    ["fragment", "a.md", "# A\n\none\n\n## B\n\ntwo\n\n## C\n\nthree\n", "## B\n\ntwo and more\n"],
    ["runs", "a.py", PY, PY.slice(0, PY.indexOf("\n\ndef save"))],
    ["runs", "a.py", PY, PY.slice(0, PY.indexOf("\n\ndef drop")).replace("return text", "return text.strip()")],
    ["runs", "a.py", PY, "class Store:\n    def get(self):\n        return 1\n"],
    ["runs", "a.py", PY, "from store import load, save, drop\n"],
    ["runs", "a.py", "def a(x):\n    return b(x) + 1\n\n\ndef b(x):\n    return x\n", "def a(x):\n    return x + 1\n"],
    [
      "runs",
      "a.py",
      "def a(x):\n    if x:\n        return 1\n    for y in x:\n        go(y)\n",
      "def a(x):\n    return 1\n",
    ],
    ["runs", "a.md", "# A\n\none\n\n## B\n\ntwo\n\n## C\n\nthree\n", "# A\n\nA new and short text.\n"],
    ["runs", "a.txt", "one\ntwo\nthree\n", "two!\n"],
  ])("%s: %s %#", async (kind, name, before, content) => {
    expect(kindOf(await write(name, content, before))).toBe(kind)
  })

  test("the message names the tool to use, and none of the lost functions", async () => {
    expect(await write("a.py", "def save(path, text):\n    put(path, text)\n", PY)).toMatchObject({
      message: expect.stringMatching(/^(?!.*(?:load|drop)).*a\.py.*edit tool/),
    })
  })
})

describe("lines that the model has not seen", () => {
  const filePath = "a.conf"
  const afterRead = async (read = {}) => {
    const project = new GuardedProject({ [filePath]: CONF })
    await project.send("read", { filePath, ...read })
    const rewrite = async (content = CONF.replace("= 1", "= 2")) =>
      kindOf(await project.send("write", { filePath, content }))
    return { project, rewrite }
  }

  test("a write after a partial read", async () => {
    const { project, rewrite } = await afterRead({ limit: 3 })
    expect(await rewrite("host = a\nport = 2\nuser = b\n")).toBe("unread")
    await project.send("read", { filePath, offset: 4 })
    expect(await rewrite("host = a\nport = 1\nuser = b\n")).toBe("runs")
  })

  test.each([
    ["stale", `${CONF}added = 1\n`],
    ["stale", CONF.replace("= c", "= z")],
    ["stale", CONF.replace("mode = c\n", "")],
    ["runs", CONF.replaceAll(" = ", "=")],
    ["runs", CONF.replaceAll("\n", "\r\n")],
    ["runs", CONF.replace("= 1", "= 2")],
  ])("%s after the user saves %p", async (kind, saved) => {
    const { project, rewrite } = await afterRead()
    project.put(filePath, saved)
    expect(await rewrite()).toBe(kind)
  })

  test("the user's line stays unseen through the model's own edit, until the file is read again", async () => {
    const { project, rewrite } = await afterRead()
    project.put(filePath, `${CONF}added = 1\n`)
    await project.send("edit", { filePath, oldString: "= 1\nuser", newString: "= 2\nuser" })
    expect(await rewrite()).toBe("stale")
    await project.send("read", { filePath })
    expect(await rewrite(CONF)).toBe("runs")
  })

  test("the model's own edits, writes and commands are no surprise", async () => {
    const { project, rewrite } = await afterRead()
    await project.send("edit", { filePath, oldString: "mode = c", newString: "mode = x\nmore = y" })
    expect(await rewrite()).toBe("runs")
    expect(await rewrite(CONF)).toBe("runs")
    await project.send(
      "bash",
      { command: "echo b=1 >> a.conf" },
      { run: () => (project.put(filePath, `${CONF}b=1\n`), "") },
    )
    expect(await rewrite()).toBe("runs")
    project.put(filePath, `${CONF}added = 1\n`)
    await project.send("bash", { command: "wc a.conf" })
    expect(await rewrite()).toBe("stale")
    await project.send("bash", { command: "cat a.conf" }, { run: () => project.get(filePath)! })
    expect(await rewrite(CONF)).toBe("runs")
  })

  test("lines that were cut from read's result to fit the window are unseen", async () => {
    const { project, rewrite } = await afterRead()
    const whole = CONF.trimEnd()
      .split("\n")
      .map((line, index) => `${index + 1}: ${line}`)
    project.session.resultCut(whole.join("\n"), whole.slice(0, 3).join("\n"))
    expect(await rewrite("host = a\nport = 2\nuser = b\n")).toBe("unread")
  })

  test("a rewrite with new content is meant", async () => {
    const { rewrite } = await afterRead({ limit: 2 })
    expect(await rewrite("include other.conf\n")).toBe("runs")
  })
})

describe("a patch", () => {
  const patch = (...lines: string[]) => ({ patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") })
  test.each([
    ["runs", ["*** Update File: a.py", "@@ def save(path, text):", "-    write(path, text)", "+    put(path, text)"]],
    ["runs", ["*** Add File: b.py", "+x = 1", "*** Update File: a.py", "@@", " import os", "+import re"]],
    [
      "placeholder",
      ["*** Update File: a.py", "@@", "-    text = read(path)", "-    return text", "+    # ... existing code"],
    ],
    ["syntax", ["*** Update File: a.py", "@@", "-def drop(path):", "+def drop(path:"]],
    ["debris", ["*** Add File: ok.py", "+x = 1", "*** Add File: b.py", "+x = 1</parameter>"]],
    ["debris", ["*** Update File: a.py", "*** Move to: b.py<|end|>", "@@", "-import os", "+import re"]],
    ["fragment", ["*** Add File: a.py", "+def drop(path):", "+    os.unlink(path)"]],
    ["placeholder", ["*** Add File: .env", "+A=2", "+# ... rest of the file"]],
    ["path", ["*** Update File: src/a.py", "@@", "-import os", "+import re"]],
  ])("%s: %j", async (kind, lines) => {
    const project = new GuardedProject({ "a.py": PY, ".env": "A=1\nB=2\n" })
    expect(kindOf(await project.send("apply_patch", patch(...lines)))).toBe(kind)
  })
})
