/**
 * What a sentence before a call can say, in one language. Only `acts` lets a call change something, so a language or
 * a phrase that is missing here costs one more request, and never a file.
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
const list = (text: string) => `(?:${text.replaceAll(" ", "|")})`

/** Verbs of work. Those of telling, such as show, explain, paste and print, are left out. */
const WORK = list(
  "add adjust analy[sz]e append apply begin build bump call change check clean clear clone commit compare compile " +
    "complete configure confirm continue convert copy correct count create debug delegate delete deploy dig disable do " +
    "download drop echo edit enable ensure examine execute explore extend extract fetch fill find finish fix generate get " +
    "grab grep handle implement import improve initiali[sz]e insert inspect install investigate kill launch lint " +
    "list load locate process prepare tidy bring swap look make mark merge migrate modify move open overwrite patch proceed pull push read rebuild " +
    "record recreate refactor remove rename repair replace rerun reset resolve restart restore retry revert review " +
    "rewrite run save scan search see set simplify stage start stop switch test try update upgrade validate " +
    "verify view wire wrap write",
)
const STEP = `(?:${WORK}|go ahead|take a (?:\\w+ )?look|use (?:the )?\\w+ (?:tool|to))`
const WORKING = `${WORK.replace(/e(?=[|)])/g, "")}[bgmnpt]?ing`
const FILLER = `(?:${list("now also just first then next finally quickly simply still actually properly re- double-")},? ?)*`
const INTENT = "let me|let's|let us|I(?:'ll| will| need to| should| must| have to| want to)|(?:I'm |I am |^)going to"
const WE = "we(?:'ll| will| need to| should)|^need to|time to"
const POINTS = list("this that these those following below here")
const STATES = list(
  "is are was has will can may must should means takes needs requires works goes looks does causes loses wipes erases " +
    "breaks removes deletes",
)

const english: Language = {
  acts: words(
    `(?:${INTENT}|${WE}) (?:help you )?${FILLER}${STEP}`,
    `I(?:'m| am) ${FILLER}${WORKING}`,
    // With nobody named as the doer, a sentence that points at the call or states a fact is about it.
    `(?:(?:^|[;—–] ?|- )${FILLER}${WORKING}(?! an? )|^(?:now|also),? ${FILLER}${WORK})(?!.*\\b(?:${POINTS}|${STATES})\\b)`,
    "(?:^(?:on it|ok|okay|sure|alright|got it|will do)|(?:comes|look(?: around)?) (?:next|first))[ .!:。：]*$",
  ),
  hedges: words(
    "would|could|might|normally|usually|typically|suppose|imagine|pretend|otherwise|later|afterwards|tomorrow|never",
    "(?<!for |help |check if )you(?! (?:asked|requested|wanted|mentioned|described))|yourself|manually|unless|not yet|but not|without (?:\\w+ )?(?:running|executing|sending)",
    "(?<!(?:check|see|verify|test|out)(?:ing)? )if|once(?! more| again)|as soon as|upon|pending|approv\\w+|nothing",
    "(?:^|, ?|only |but |it |this |that |following )(?:when|whenever|after|in case)",
    "says|said|wrote|replies|replied|propos\\w+|suggest\\w*|my plan|what I|(?:here|this|that|below)(?: is|'s)",
    "(?:to|and) (?:explain|describe|sketch|outline|quote|paste)|for (?:review|reference)",
    "(?:write|spell|type|lay) (?:\\w+ )?(?:out|down)|how to|and I(?:'ll| will)|permission|sign-off|planned|dry run",
    "(?:the|an?|this|that) (?:\\w+ )?call|bad|wrong way|mistake|dummy|in \\S+ (?:style|syntax)",
    "(?:example|sample|template|syntax|markup|format|call|invocation|json|xml|like|with|using|via|by|so|as)s?[ .!:。：]*$",
    "(?:example|sample)s? (?:of|call|tool)|tool[ -]calls?|as (?:plain )?text|dangerous|destructive|destroys|irreversibl[ey]",
  ),
  shows: words(
    "for (?:example|instance|reference|the record)|e\\.g|show(?:ing)? (?:you|how|what)|(?:demonstrat|illustrat|hypothetical)\\w*",
    "(?:give|provide|(?:here|this|that|following|below)(?: is|'s))(?: you)?(?: just| only)? (?:an|one|a) (?:\\w+ )?(?:example|sample)",
    "(?:looks?|written|is) like(?: this| so)?[ .!:。：]*$|^(?:\\w+ )?(?:example|sample)s?(?: \\w+)?:$",
    "(?:not|n't|don't|won't|haven't|shouldn't|mustn't|never|avoid)(?: ever| to| going to| be| yet)? (?:run|execut|call|do|send|us|try)\\w*(?: (?:it|this|that|these|anything|the following)|:)",
    "^(?:warning|caution|danger|careful|beware|never|avoid|do not|don't)|what not to",
    "your (?:\\w+ )?(?:approval|permission|confirmation|consent|go-ahead|ok|okay|sign-off)|(?<!check )(?:if|once|when|after|until|unless) you",
    "(?:needs?|requires?|await\\w*|wait\\w* for|pending) (?:\\w+ )?(?:approval|confirmation|consent)",
    "please (?:confirm|approve|review)|^(?:confirm|approve) (?:and|to)|(?:may|shall) I|let me know|(?:say|reply|type) (?:yes|the word)",
    "(?:do you want|would you like|want) me to|(?:is|are) (?:\\w+ )?(?:dangerous|destructive|irreversible)",
  ),
  quotes: words(
    "examples?|samples?|usage|snippet|would|you (?:can|could)|such as|like (?:this|so)|quot\\w+|verbatim",
    "(?:format|syntax|templates?|contains?|contents?|says|said|reads|shows|wrote)(?=.{0,30}$)",
    "(?:printed|emitted|returned|output|follows)(?=.{0,30}$)",
  ),
}

const CHINESE_WORK = list(
  "查看 看 [检檢]查 [读讀]取 [运運]行 [执執]行 [创創]建 新建 [写寫] 修改 修[复復] 修正 更新 添加 加上 [删刪]除 移除 替[换換] 搜[索尋] 查找 " +
    "[测測][试試] [验驗][证證] [确確][认認] 安[装裝] [编編][辑輯译譯] [构構]建 保存 提交 [启啟][动動] 重[启啟新] [实實][现現] 列出 打[开開] " +
    "配置 完成 完善 [继繼][续續] [尝嘗][试試] 分析 生成 [调調]整 清理 改",
)

const GERMAN_WORK = list(
  "prüf überprüf les schreib erstell änder aktualisier führ such lösch start test öffn schau korrigier füg speicher",
)
const FRENCH_WORK = list(
  "vérifier lire créer modifier lancer exécuter corriger mettre supprimer chercher regarder ajouter écrire ouvrir",
)
const IBERIAN_WORK = list(
  "revisa verifica comproba ejecuta executa roda crea cria actualiza atualiza corregi corrigi arregla modifica edita " +
    "lee le escribi escreve añadi agrega adiciona elimina remove busca instala guarda salva",
)

export const LANGUAGES: Language[] = [
  english,
  {
    acts: anyOf(
      `(?:[让讓]我|我[们們]?(?:[来來将將先要会會再就想]|需要|直接|立刻)|[现現]在|正在|接下[来來]|首先|然[后後]|最[后後]).{0,24}${CHINESE_WORK}`,
      `(?:^|[，,])[先再]?${CHINESE_WORK}(?!.*(?:[这這会會将將后後]|以下|下面))`,
    ),
    hedges: anyOf(
      "(?<![帮幫为為按])[你您]|[请請](?!求)|[别別勿若]|不[要会會能应應该該可]|如果|假[如设設]|可以|一旦|[后後]再|[给給诉訴回]我|危[险險]",
      // Japanese has many of the same words.
      "[ぁ-ん]",
      "批准|[许許]可|同意|授[权權]|才能|前需要|展示|示[范範]",
      "[示范範]例|例子|如下|[写寫]法|(?:格式|的(?:命令|[调調]用|代[码碼]|方[法式]))[。：:]?$",
    ),
    shows: anyOf(
      "例如|比如|[举舉]个?例|[给給][你您]看|演示|(?:不要|不[会會]|[请請切]?勿|[别別]|禁止).{0,2}(?:[运運]行|[执執]行|[调調]用|[这這][样樣么麼])",
      "[请請](?:[你您]|先)?(?:[确確][认認]|批准)|[你您]的?(?:[确確][认認]|批准|同意|[许許]可|授[权權])|警告[：:]",
    ),
    quotes: anyOf(
      "[示范範]例|例子|你可以|像[这這][样樣]|原文|(?:格式|用法|模板|[内內]容|包含|[输輸]出|返回)(?:是|[为為]|如下)",
    ),
  },
  {
    acts: anyOf(
      "(?:(?:確認|実行|作成|修正|更新|追加|削除|検索|編集|変更|保存|実装|テスト)し|読み(?:込み)?|書き(?:込み|換え)?|見|調べ|直し)(?:てみ|ていき)?(?:ます|ましょう)[ .!:。：]*$",
    ),
    hedges: anyOf("場合|なら|れば|たら|次第|例|よう[にな]|通常|危険"),
    shows: anyOf("例えば|たとえば|ないで|てはいけ|しません|承認|許可を|ますか|でしょうか|ですか"),
    quotes: anyOf("(?:^|[の一])例|次のよう|以下のよう"),
  },
  {
    acts: anyOf(
      "(?:(?:확인|실행|생성|작성|수정|추가|삭제|검색|변경|저장|업데이트)(?:하겠|해 ?보겠|합니|할게)|(?:읽|살펴보|읽어 ?보)겠)",
    ),
    hedges: anyOf("[하되시으]면|경우|예시|처럼|같이|위험|않"),
    shows: anyOf("예를 들|지 마|안 됩니다|승인|까요"),
    quotes: anyOf("예시|예제"),
  },
  {
    acts: words(
      list(
        "провер посмотр обнов исправ добав запу[сщ]т? созда[дм]? удал измен сохран установ попроб прочита напиш запиш найд откро",
      ) +
        "(?:л?ю|у|[иеё]м|ую|уем|яю|аю)|создам|запускаю|(?:давай(?:те)?|(?:теперь|нам) нужно)(?: \\S+){0,2} [а-яё]+(?:[иеё]м|ить|ать)",
    ),
    hedges: words(
      "только|(?:разрешен|подтвержден)[а-я]*|не|нельзя|бы|если|когда|после|можно|вы|ва[мсш][а-я]*|ты|так|(?:пример|опасн|вызов|формат|покаж)[а-я]*",
    ),
    shows: words(
      "например|никогда|подтвердите|разрешите|не (?:запуска|выполня|дела)[а-я]+|ваше[а-я]* (?:подтвержд|разреш)[а-я]+",
    ),
    quotes: words("пример[а-я]*|выглядит|содержит"),
  },
  {
    acts: words(
      `ich ${GERMAN_WORK}e`,
      `(?:jetzt|nun|zuerst|zunächst|dann) ${GERMAN_WORK}e ich`,
      `(?:ich werde|lass(?:t|en sie)? (?:mich|uns)) .*${GERMAN_WORK}e?n`,
    ),
    hedges: words(
      "nicht|nie|kein[a-z]*|wenn|falls|sobald|erst|würde|könnte|so|dir|du|ihnen|beispiel[a-z]*|aufruf|zeigen?|erklären?",
    ),
    shows: words(
      "zum beispiel|z\\. ?b|niemals|auf keinen fall|nicht aus(?:führen)?|bitte bestätig[a-z]+|darf ich|soll ich|achtung",
    ),
    quotes: words("beispiel[a-z]*|lautet|enthält|sieht"),
  },
  {
    acts: words(
      `(?:je vais|laissez?-moi) (?:\\S+ )?${FRENCH_WORK}`,
      "je (?:vérifie|lis|crée|modifie|lance|corrige|mets|supprime|cherche|regarde)|j'(?:exécute|ajoute|écris|ouvre)",
      "vérifions|regardons|créons|lançons|corrigeons|ajoutons|modifions",
    ),
    hedges: words(
      "ne|pas|jamais|si|quand|dès|après|une fois|vous|votre|te|comme|ainsi|exemple|appel|montrer|expliquer|[a-zé]+rais",
    ),
    shows: words(
      "par exemple|jamais|n'exécute[a-z]* pas|puis-je|dois-je|veuillez confirmer|votre (?:accord|confirmation)|attention",
    ),
    quotes: words("exemple|contient|ressemble"),
  },
  {
    // Spanish, Portuguese and Italian share too many words to be told apart.
    acts: words(
      `(?:voy a|vamos a|déjame|vou|vamos|deixe-me) ${IBERIAN_WORK}r(?:l[oa]s?)?`,
      "reviso|ejecuto|creo (?:el|la|un|una)|actualizo|corrijo|leo (?:el|la)",
      "controllo|eseguo|aggiorno|modifico|leggo|verifico|correggo|controlliamo",
    ),
    hedges: words(
      "no|não|non|nunca|mai|si|se|cuando|quando|después|depois|dopo|tu|usted|você|así|assim|così",
      "e[jx]emplo|esempio|llamada|chamada|chiamata|(?:mostrar|explicar|enseñar)[a-z]*",
    ),
    shows: words(
      "por e[jx]emplo|(?:ad|per) esempio|nunca|jamás|no ejecutes?|não execute|non eseguire|(?:tu|su|sua|tua) (?:aprov|aprob|approv|confirm|conferm)[a-zà-ÿ]+",
    ),
    quotes: words("e[jx]emplo|esempio|contiene|contém"),
  },
]
