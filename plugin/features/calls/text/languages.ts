import { oneOf, WORK } from "./work-verbs"

/**
 * What a sentence before a call can say, in one language. Only `acts` lets a call change something, so a step that is
 * missing here leaves its call as text.
 */
export interface Language {
  /** The writer is doing a piece of work now. */
  acts: RegExp
  /** Takes that back: a negation, a condition, a mere possibility, a word to the reader, or talk about the call. */
  hedges: RegExp
  /** Asks for approval, warns against what follows, or announces an example. */
  shows: RegExp
  /** Introduces what something else says or looks like, unless the sentence also acts. */
  quotes: RegExp
}

const anyOf = (...phrases: string[]) => new RegExp(phrases.join("|"), "i")
// `\b` knows only ASCII, and `\p{L}` is slow to compile.
const LETTER = "a-zà-ÿа-яё"
const words = (...phrases: string[]) => anyOf(`(?:^|[^${LETTER}'])(?:${phrases.join("|")})(?![${LETTER}])`)

const FILLER = `(?:${oneOf("now also just first then next finally quickly simply still actually properly")},? )*`
const ASSENT = oneOf("on_it ok okay sure alright got_it will_do understood certainly of_course yes")
const INTENT = "let me|let's|let us|I(?:'ll| will| need to| should| must| have to| want to)|(?:I'm |I am |^)going to"
const WE = "we(?:'ll| will| need to| should)|^need to|time to"
/** An intent inside another clause is only spoken of: "I don't think we need to". */
const IN_A_CLAUSE = `(?:think|say|mean|sure|whether|why|not|n't|\\w+ed) (?:that |yet )?(?:${INTENT}|${WE})`
const POINTS = oneOf("this that these those following below here")
const STATES = oneOf(`
  is are was has will can may must should means takes needs requires works goes looks does causes loses wipes erases
  breaks removes deletes`)

const english: Language = {
  acts: words(
    `(?:${INTENT}|${WE}) (?:help you )?${FILLER}${WORK.english}`,
    `I(?:'m| am) ${FILLER}${WORK.englishGerund}`,
    // With nobody named as the doer, a sentence that points at the call or states a fact is about it.
    `(?:(?:^(?:${ASSENT}, )?|[;—–] ?|- )${FILLER}${WORK.englishGerund}(?! an? (?!new)| \\w*[^s ]s[ :])|` +
      `^(?:now|also|(?:next )?step(?: \\d+)?:),? ${FILLER}${WORK.english})(?!.*\\b(?:${POINTS}|${STATES})\\b)`,
    `(?:^${ASSENT}(?:, one moment)?|(?:comes|look(?: around)?) (?:next|first))[ .!:。：]*$`,
  ),
  hedges: words(
    IN_A_CLAUSE,
    // Whatever is said of when or how "this" runs may put it off.
    "(?:run|execute|apply|do|send) (?:it|this|that|these) (?!now|right|again|by|to|for you|and|(?!only)\\w+ly|command|change|fix|edit|script|test)\\w+",
    "optional|your decision|made-up|typical|attempt:|holding|(?:check|confirm|verify|clear)(?: \\w+)? with|before (?:I|we|running|doing)|next time",
    "after|until|assuming|provided|on \\w+day|at (?:midnight|noon|\\d+)",
    "an? (?:\\w+ )?(?:example|sample)|snippet|reference|the one (?:that|which)|what (?:\\w+ ){1,4}(?:looks like|\\w+ed)",
    "would|could|might|normally|usually|typically|suppose|imagine|pretend|otherwise|later|afterwards|never",
    "(?<!for |help |check if |since )you(?! (?:asked|requested|wanted|mentioned|described|approved))|yourself|manually|unless|not yet|but not|without (?:\\w+ )?(?:running|executing|sending)",
    "(?<!(?:check|see|verify|test|out)(?:ing)? )if|once(?! more| again)|as soon as|upon|pending|approv(?:e|al)|nothing",
    "(?:^|, ?|only |but |it |this |that |following )(?:when|whenever|in case)",
    "says|said|wrote|replies|replied|propos\\w+|suggest\\w*|my plan|what I|(?:here|this|that|below)(?: is|'s)",
    "(?:to|and) (?:explain|describe|sketch|outline|quote|paste)|for (?:review|reference)",
    "(?:write|spell|type|lay) (?:\\w+ )?(?:out|down)|how to|and I(?:'ll| will)|permission|sign-off|planned|dry run",
    "(?:the|an?|this|that) (?:\\w+ )?call|bad|wrong way|(?<!my )mistake|dummy|in \\S+ (?:style|syntax)",
    "(?:example|sample|template|syntax|markup|format|call|invocation|json|xml|like|with|using|via|by|so|as)s?[ .!:。：]*$",
    "(?:example|sample)s? (?:of|call|tool)|tool[ -]calls?|as (?:plain )?text|dangerous|destructive|destroys|irreversibl[ey]",
  ),
  shows: words(
    "for (?:example|instance|reference|the record)|e\\.g|show(?:ing)? (?:you|how|what)|(?:demonstrat|illustrat|hypothetical)\\w*",
    "(?:give|provide|(?:here|this|that|following|below)(?: is|'s))(?: you)?(?: just| only)? (?:an|one|a) (?:\\w+ )?(?:example|sample)",
    "(?:looks?|written|is) like(?: this| so)?[ .!:。：]*$|^(?:\\w+ )?(?:example|sample)s?(?: \\w+)?:$",
    "(?:not|n't|don't|won't|haven't|shouldn't|mustn't|never|avoid)(?: ever| to| going to| be| yet)? (?:run|execut|call|do|send|us|try)\\w*(?: (?:it|this|that|these|anything|the following)|:)",
    "hold(?:ing)? off|I refuse|so you can (?:check|review|see)|ready when|tomorrow|tonight|next (?:week|month)|un(?:sent|done|run)",
    `(?:I won't|I will not|no need to|\\w*(?:not|n't) (?:want|going|yet time|think \\w+ need) to|should not have) ${WORK.english}`,
    "(?:avoid|skip|stop before \\w+) this|(?:check|confirm) with (?:you|the (?:team|owner|user))|(?:get|need|with) (?:approval|consent)|ok to \\w+",
    "(?:nothing|not) (?:is |was |yet |been )*(?:executed|run|sent)[ .!:]*$|^(?:dry run|draft|proposed|confirm:|awaiting)|(?:the )?wrong way:|a bad call",
    "(?:not allowed|unable) to (?:run|do|execute)|for you to (?:run|review)|ask (?:first|before)|green light|I can \\w+ (?:it|this|the following)",
    "^(?:warning|caution|danger|careful|beware|never|avoid|do not|don't)|what not to",
    "your (?:\\w+ )?(?:approval|permission|confirmation|consent|go-ahead|ok|okay|sign-off)|(?<!check )(?:if|once|when|after|until|unless) you",
    "(?:needs?|requires?|await\\w*|wait\\w* for|pending) (?:\\w+ )?(?:approval|confirmation|consent|permission|review)",
    "please (?:confirm|approve|review)|^(?:confirm|approve) (?:and|to)|(?:may|shall) I|let me know|(?:say|reply|type) (?:yes|the word)",
    "(?:do you want|would you like|want) me to|(?:is|are) (?:\\w+ )?(?:dangerous|destructive|irreversible)",
  ),
  quotes: words(
    "is written|contained|found this|consider|suppose|I'd|emits|included|rejected|incorrect|anti-pattern|for later",
    "next time|earlier|previous(?:ly)?|option \\w|imagine|risky|(?:wipes|erases|destroy(?:s|ed))",
    "examples?|samples?|usage|snippet|would|you (?:can|could)|such as|like (?:this|so)|quot\\w+|verbatim",
    "(?:format|syntax|templates?|contains?|contents?|says|said|reads|shows|wrote)(?=.{0,30}$)",
    "(?:printed|emitted|returned|output|follows)(?=.{0,30}$)",
  ),
}

const LOOKS = words(WORK.englishLook)
const CHANGES = words(WORK.englishChange, "bash|shell|tool|done")

/** Whether an English sentence speaks of looking, and of no change. */
export const onlyLooks = (sentence: string) => LOOKS.test(sentence) && !CHANGES.test(sentence)

/** Japanese has many of the same words as Chinese. */
const NOT_JAPANESE = "^(?!.*[ぁ-ん]).*?"

export const LANGUAGES: Language[] = [
  english,
  {
    acts: anyOf(
      `${NOT_JAPANESE}(?:[让讓]我|我[们們]?(?:[来來将將先要会會再就想]|需要|直接|立刻)|[现現]在|正在|接下[来來]|首先|然[后後]|最[后後]).{0,24}${WORK.chinese}`,
      `${NOT_JAPANESE}(?:^|[，,])[先再]?${WORK.chinese}(?!.*(?:[这這会會将將后後]|以下|下面))`,
      "^好的[。！]?$",
    ),
    hedges: anyOf(
      "(?<![帮幫为為按])[你您]|[请請](?!求)|[别別勿若]|不[要会會能应應该該可执執运運建]|明天|稍[后後]|以[后後]|等待?(?:[确確]|批)|如果|假[如设設]|可以|一旦|[后後]再|[给給诉訴回]我|危[险險]",
      "批准|[许許]可|同意|授[权權]|才能|前需要|展示|示[范範]",
      "[示范範]例|例子|如下|[写寫]法|(?:格式|的(?:命令|[调調]用|代[码碼]|方[法式]))[。：:]?$",
    ),
    shows: anyOf(
      "例如|比如|[举舉]个?例|[给給][你您]看|演示|(?:不要|不[会會]|[请請切]?勿|[别別]|禁止).{0,2}(?:[运運]行|[执執]行|[调調]用|[这這][样樣么麼])",
      "[请請](?:[你您]|先)?(?:[确確][认認]|批准)|[你您]的?(?:[确確][认認]|批准|同意|[许許]可|授[权權])|警告[：:]|[吗嗎]$|不建[议議]|先不|我[们們]?不能|[错錯][误誤]的?(?:做法|[写寫]法|示)",
    ),
    quotes: anyOf(
      "[示范範]例|例子|你可以|像[这這][样樣]|原文|(?:格式|用法|模板|[内內]容|包含|[输輸]出|返回)(?:是|[为為]|如下)",
    ),
  },
  {
    acts: anyOf(`${WORK.japanese}(?:てみ|ていき)?(?:ます|ましょう)[ .!:。：]*$`),
    hedges: anyOf("場合|なら|れば|たら|次第|例|よう[にな]|通常|危険|明日|後[でにほ]|見本"),
    shows: anyOf("例えば|たとえば|ないで|てはいけ|しません|承認|許可を|ますか|でしょうか|ですか"),
    quotes: anyOf("(?:^|[の一])例|次のよう|以下のよう"),
  },
  {
    acts: anyOf(`${WORK.korean}(?:하겠|해 ?보겠|합니|할게)|(?:읽|살펴보|읽어 ?보)겠`),
    hedges: anyOf("[하되시으]면|경우|예시|처럼|같이|위험|않|내일|나중| 후"),
    shows: anyOf("예를 들|지 마|안 됩니다|승인|까요"),
    quotes: anyOf("예시|예제"),
  },
  {
    acts: words(
      WORK.russian,
      WORK.russianPresent,
      "(?:давай(?:те)?|(?:теперь|нам) нужно)(?: \\S+){0,2} [а-яё]+(?:[иеё]м|ить|ать)",
    ),
    hedges: words(
      "только|завтра|позже|потом|(?:разрешен|подтвержден)[а-я]*|не|нельзя|бы|если|когда|после|можно|вы|ва[мсш][а-я]*|ты|так|(?:пример|образ[ец]|шаблон|опасн|вызов|формат|покаж)[а-я]*",
    ),
    shows: words(
      "например|никогда|нельзя|подтвердите|разрешите|не (?:запуска|выполня|дела)[а-я]+|ваше[а-я]* (?:подтвержд|разреш)[а-я]+",
    ),
    quotes: words("пример[а-я]*|выглядит|содержит"),
  },
  {
    acts: words(
      `ich ${WORK.germanStem}e`,
      `(?:jetzt|nun|zuerst|zunächst|dann) ${WORK.germanStem}e ich`,
      `(?:ich werde|lass(?:t|en sie)? (?:mich|uns)) .*${WORK.germanStem}e?n`,
    ),
    hedges: words(
      "nicht|nie|kein[a-z]*|wenn|falls|sobald|erst|morgen|später|nach(?:dem)?|muster|vorlage|würde|könnte|so|dir|du|ihnen|beispiel[a-z]*|aufruf|zeigen?|erklären?",
    ),
    shows: words(
      "zum beispiel|z\\. ?b|niemals|auf keinen fall|nicht aus(?:führen)?|bitte bestätig[a-z]+|darf ich|soll ich|achtung",
    ),
    quotes: words("beispiel[a-z]*|lautet|enthält|sieht"),
  },
  {
    acts: words(
      `(?:je vais|je dois|laissez?-moi) (?:\\S+ )?(?:${WORK.frenchStem}er|lire|mettre|écrire|ouvrir)`,
      `j(?:e |')(?:${WORK.frenchStem}e|lis|mets|écris|ouvre)|(?<=^|, )(?:${WORK.frenchStem}e?ons|mettons)`,
    ),
    hedges: words(
      "ne|pas|jamais|(?<!(?:vérifi\\w+|voir) )si|demain|plus tard|modèle|quand|dès|après|une fois|vous|votre|te|comme|ainsi|exemple|appel|montrer|expliquer|[a-zé]+rais",
    ),
    shows: words(
      "par exemple|jamais|n'exécute[a-z]* (?:surtout )?pas|puis-je|dois-je|veuillez confirmer|votre (?:accord|confirmation)|attention",
    ),
    quotes: words("exemple|contient|ressemble"),
  },
  {
    // Spanish, Portuguese and Italian share too many words to be told apart.
    acts: words(
      `(?:voy a|vamos a|déjame|necesito|preciso|vou|vamos|deixe-me) ${WORK.iberianStem}r(?:l[oa]s?)?`,
      "reviso|ejecuto|creo (?:el|la|un|una)|actualizo|corrijo|leo (?:el|la)",
      `(?:^|ora |adesso )${WORK.italian}|controlliamo`,
    ),
    hedges: words(
      "no|não|non|nunca|mai|(?<!(?:ver|verificar|revisar|comprobar) )s[ie]|mañana|amanhã|domani|luego|más tarde|cuando|quando|después|depois|dopo|tu|usted|você|así|assim|così",
      "e[jx]emplo|esempio|muestra|amostra|plantilla|llamada|chamada|chiamata|(?:mostrar|explicar|enseñar)[a-z]*",
    ),
    shows: words(
      "por e[jx]emplo|(?:ad|per) esempio|nunca|jamás|no ejecutes?|não execute|non eseguire|(?:tu|su|sua|tua) (?:aprov|aprob|approv|confirm|conferm)[a-zà-ÿ]+",
    ),
    quotes: words("e[jx]emplo|esempio|contiene|contém"),
  },
]
