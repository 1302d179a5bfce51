/** A pattern for valid syntax that a grammar does not know, and older syntax that can stand in its place. */
export type Rewrite = [pattern: RegExp, replacement: string]

/** A rewrite is made only near an error, and kept only if it adds none, so a pattern may match more than it means to. */
export const NEWER_SYNTAX = {
  go: [
    // new(1 + 2)
    [/\bnew\(/g, "old("],
    // func (l List) Map[T any]()
    [/(?<=^func \([^()\n]{1,200}\) \w{1,100})\[[^()\n]{1,200}\](?=\()/gm, ""],
  ],
  rust: [
    [/\bsafe (?=fn|static)/g, ""],
    [/(?<=\bimpl(<[^\n]{1,200}>)? )const\b|[~]const\b|\[const\]|\bconst (?=trait|impl)/g, ""],
    [/\btrait (?=\w+(<[^\n]{1,200}>)? =)/g, "type "],
    // Macros may be named like types, and take any token.
    [/\b(str|bool|char|[iuf](8|16|32|64|128|size))!|\btry!/g, "name!"],
    [/~|\$(?![\w({])/g, ""],
    // Attributes in patterns and on expressions.
    [/#\[\w+(\([^[\]\n]{0,200}\))?\]/g, ""],
    [/\bwhere\s+\(\)(?=:)/g, "where T"],
    [/\b(super (?=let)|(?<=[=(] ?)(async )?gen (?=(move )?\{))/g, ""],
  ],
  java: [
    [/\bimport module\b/g, "import"],
    // Statements before super(...).
    [/(?<![.\w])(super|this)(?=\s*\()/g, "call"],
    [/(?<=\bcase )([\w.]+ _,\s*)+|(?<=\b(case|instanceof) )final\b/g, ""],
    // Record patterns with a qualified name.
    [/(?<=(\bcase |\binstanceof |[(,] ?))(\w+\.)+(?=[A-Z]\w*\()/g, ""],
    [/@[\w.]+\s*(?=\.\.\.)/g, ""],
  ],
  php: [
    [/\bclone(?=\s*\()/g, "copy"],
    [/\(void\)/g, ""],
    [/\bfinal (?=(public|protected|private|readonly)\b[^\n(;]{0,100}\$)/g, ""],
    [/\b(public|protected|private)\(set\)/g, "public"],
  ],
  csharp: [
    [/\bextension(<[^\n()]{1,100}>)?\([^\n]{1,200}\)(\s+where [^{]{1,200})?(?=\s*\{)/g, "class Extension"],
    // Collection expressions become element accesses: [] and [a, b,] become x and x[a, b].
    [/(?<=([=(,:[{]|\? |=>|\breturn|\bin|\.\.)\s{0,80})\[\s*\]/g, "x"],
    [/(?<=([=(,:[]|\? |=>|\breturn|\bin|\.\.)\s{0,80})(?=\[(?!\s*\]|[A-Z][^\]\n]{0,200}\] ?[\w[]))/g, "x"],
    [/,(?=\s*\])/g, ""],
    [/\bparams (?=\w)/g, ""],
    [/\basync(?=\s*[),;?=])/g, "name"],
    // a?.b = c
    [/\?(?=[.[])/g, ""],
    [/,\s*allows ref struct\b/g, ""],
    [/\ballows ref struct\b/g, "class"],
    [/(?<=\boperator (checked )?)([-+*/%&|^]|<<|>>>?)=/g, "+"],
    [/\bpartial (?=event\b|\w+\()/g, ""],
    [/\bunion (?=\w+(<[^\n()]{1,100}>)?\()[^()]{1,200}\([^()]{0,500}\)/g, "record Union()"],
    [/(?<=[(,] ?)(scoped|ref|out|in) (?=\w+[,)])/g, ""],
  ],
  c: [
    [/\bif !?consteval\b/g, "if (1)"],
    [/\btemplate (?=for\b)|\^\^/g, ""],
    [/(?<=\bcase [^\n:]{1,60})\.\.\./g, "+"],
    // Pointers to members, and arrays of pointers.
    [/\b\w+::\*|(?<=\bnew [\w:<> ]{1,100})\*+(?=\s*\[)/g, ""],
    [/(?<=->|\w\.)\*/g, ""],
    // Macros that head a block, such as list_for_each(a, b) { and TEST_CASE("a") {.
    [/^[ \t]+(?!(if|for|while|switch|catch)\b)\w+ ?\(([^()\n]|\([^()\n]*\))*\)(?=\s*\{)/gm, ""],
    [/^[A-Z][A-Z\d_]+ ?\(([^()\n]|\([^()\n]*\))*\)(?=\s*\{)/gm, "void name()"],
    // CUDA's kernel launches.
    [/<<<[^\n;]{1,200}?>>>/g, ""],
    // Qt's keywords, and a macro of <complex.h>.
    [/\b(signals|Q_SIGNALS)(?=:)/g, "public"],
    [/\b(slots|Q_SLOTS)(?=:)|\b(emit|complex) (?=\w)/g, ""],
    // Keywords of C++ that are names in C.
    [/\b(new|class|template|namespace|private|public|try|typename|export)(?= ?([=;,)[.]|->))/g, "name"],
  ],
} satisfies Record<string, Rewrite[]>
