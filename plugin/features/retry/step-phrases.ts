import { oneOf, WORK } from "../calls/text/work-verbs"

/** What a language's phrases say about the end of a reply. The tests have samples of each. */
export interface Phrases {
  /** The model says that it acts next. It takes a verb of work: "I'll leave it" and "I'll explain" are answers. */
  intent: RegExp
  /** A step with no subject ("Checking the tests."), which can also be the answer to a question. */
  terse?: RegExp
  /** The next move is the user's, or the step is for another time. */
  handover: RegExp
  /** The user wants words and no action: a plan, an explanation of what would be done, a translation. */
  wordsOnly: RegExp
}

/** A pattern in which a line break and its indentation stand for nothing, and `\b` knows every alphabet. */
function pattern(strings: TemplateStringsArray, ...parts: string[]): RegExp {
  const source = String.raw(strings, ...parts).replace(/\n\s*/g, "")
  return new RegExp(source.replace(/(?<=^|[|(:])\\b/g, "(?<!\\p{L})").replaceAll("\\b", "(?!\\p{L})"), "iu")
}

const ENGLISH_ADVERBS = oneOf("now also first then next just \\w+ly go go_ahead_and go_back_and")
/** A verb that makes a statement of "Running the tests". */
const ENGLISH_FINITE = oneOf(`
  is are was were will would should can does did has \\w+ed (?:fail|give|show|work|print|return|fixe|take|require|need|cause|break)s`)

const english: Phrases = {
  intent: pattern`\b(?:let me|let's|let us|allow me to|(?:i|we)(?:'ll| will| shall)|i(?:'ll| will) (?:need|have) to|(?:i'm|i am|we're) (?:now )?(?:going|about) to)
    (?:,? ${ENGLISH_ADVERBS}){0,3} ${WORK.english}\b(?!(?::|\.\.\.|…) ?\w| (?:you|a note|my best|to follow|back to you|sure to (?:remember|keep))\b|(?<=ll see)\W*$)`,
  terse: pattern`\b(?:(?:^|\W )(?:(?:now|next|first|so),? )?(?:(?:i|we) (?:\w+ )?need to|i (?:\w+ )?(?:have to|should|must)|time to|need to)|
    ^(?:now to|going to|will|(?:the )?next step(?::| is to)))(?: ${ENGLISH_ADVERBS})? ${WORK.english}\b|^on it\W*$|
    ^(?:(?:now|next|ok|okay|alright|right|sure|got it),? )?(?:i'm |i am )?(?:now )?${WORK.englishGerund}\b(?!.*\b${ENGLISH_FINITE}\b)
    (?:.*(?:\bnow|\bnext|\.\.|…)\W*$|(?: with)? (?:the|it|X|\S+\.\w+)(?: \S*[^s ]){0,2}(?: \S+)?[.!]$)|
    ^(?:(?:i'm|i am) (?:now )?|now )${WORK.englishGerund}(?: \S+){0,3}[.!]?$|(?:moment|second|hold on) while i ${WORK.english}\b`,
  handover: pattern`\b(?:let (?:me|us) know|tell me|please|feel free|just say|say the word|your (?:approval|confirmation|go-ahead|permission|call|choice|answer)|
    (?:if|once|when|whenever|after|unless|until|before|as soon as|should|whichever|whatever)(?: \w+)? (?:you|approved|confirmed|needed|wanted|ready|necessary|asked)|
    you (?:can|could|may|should|must|need|will need|have to)|on your|you'll need|wait(?:ing)? for|awaiting|
    ^(?:if|once|when|otherwise|paste|enter|choose|select|send|share|provide)|
    later|next (?:time|session|turn|message)|tomorrow|from now on|going forward|in (?:the )?future|follow-up|separate pr)\b`,
  wordsOnly: pattern`\b(?:(?:a|an|your|me the|what's the|what is the) (?:[\w-]+ ){0,3}(?:plan|outline|proposal|approach)|
    plan (?:how|out|for|only|first|mode|the|a|it|this|what)|^plan|outline|propose|translate|rephrase|proofread|(?:write|suggest) (?:a|the) (?:commit message|title)|
    (?:what|how|which)(?: \w+){0,2} (?:would|will|are) you|(?:what|how) you(?:'d|'ll| would| will| plan| intend| are going|'re going)|
    (?:don't|do not|without) (?:\w+ ){1,3}(?:anything(?! else)|yet)|(?:just|only) (?:tell|say|describe|explain|answer|reply|acknowledge)|(?:reply|respond|answer) (?:only )?with)\b`,
}

const chinese: Phrases = {
  intent: pattern`(?:[让讓]我|我[们們]?(?:现在|現在|马上|这就|接下来)?(?:[将將来來先再去]|需要)|我(?:现在|現在|马上|这就|直接)|(?:现在|現在|接下[来來]|下面|首先|然后|最后)，?我[们們]?(?![已的可])).{0,30}?${WORK.chinese}(?![了过過])`,
  terse: pattern`^(?:现在|現在|接下[来來]|下面|先|再|继续|顺便|正在)，?(?:来|去|开始|还?需要)?${WORK.chinese}(?!.*(?:[了已即可]|成功|通过|正常$))`,
  handover: pattern`[请請](?![求])|告[诉訴]我|[给給发發]我|如果|如需|若|是否需要|要不要|需要的话|[你您](?:可以|需要|确认|確認|同意|说|回复|提供)|(?:确认|確認|同意|批准)[后後]|等[待你您]|随时|隨時|以后|下次|稍后|[吗嗎]`,
  wordsOnly: pattern`(?:制定|给出?|给我|列出?|写|做|出|提供|说说).{0,12}(?:计划|計劃|方案|思路)|规划|你(?:打算|会怎|准备)|(?:不要|先别|先不|别)(?:修?改|动|执行|写)|翻[译譯]`,
}

const japanese: Phrases = {
  intent: pattern`(?:[てで](?:みます|いきます|みましょう|いきましょう)|^(?:まず|次に|では|それでは|これから|今から|続いて|最後に)は?[^は]*${WORK.japanese}ます)ね?\P{L}*$`,
  terse: pattern`^(?:[^はが]|では|まずは)*${WORK.japanese}(?:ます|ましょう)ね?\P{L}*$`,
  handover: pattern`ください|下さい|でしょうか|ますか|ですか|あれば|よろしけれ|いただけ|頂け|必要(?:なら|に応じ)|場合は|お待ち|次回|今後|後ほど|承認`,
  wordsOnly: pattern`(?:計画|プラン|方針|手順)(?:を|だけ)(?:立|教|作|示|考|説明)|(?:変更|編集|実行)(?:しないで|せず)|翻訳|訳して`,
}

const korean: Phrases = {
  intent: pattern`(?:${WORK.korean}(?:하겠|할게|하도록 하겠|해 ?드리겠)|(?:보|읽|찾|고치|바꾸|만들)겠|(?:볼|고칠|바꿀|만들)게|봅시다)(?:습니다|어요|요)?\P{L}*$`,
  terse: pattern`^(?:이제|먼저|다음으로) (?!.*[은는이가] ).*${WORK.korean}합니다\P{L}*$`,
  handover: pattern`세요|십시오|시면|까요|필요하면|있으면|되면|승인|기다리|앞으로|나중에|다음에`,
  wordsOnly: pattern`계획(?:을|만)? ?(?:세워|짜|알려|작성|설명)|(?:수정|변경|실행)하지 ?[마말]|번역`,
}

const russian: Phrases = {
  intent: pattern`\b${WORK.russian}\b|\bдавай(?:те)? (?:\p{L}+ )?(?!остав|подожд|обсуд|останов)\p{L}+[иеё]м(?:ся)?\b`,
  terse: pattern`^(?:теперь|сначала|сейчас) (?:мне )?(?:нужно|надо) |^(?:сейчас |теперь )?${WORK.russianPresent}\b`,
  handover: pattern`\b(?:если|пожалуйста|дайте знать|дай знать|как только|когда|после (?:вашего|твоего|подтверждения)|жду|можете|можешь|
    (?:скажи|сообщи|подтверди|напиши|пришли|укажи|выбери)(?:те)?|позже|в следующий раз|впредь|при необходимости)\b`,
  wordsOnly: pattern`\b(?:(?:составь|напиши|предложи|дай|опиши|какой)\p{L}* (?:\p{L}+ ){0,2}план|спланируй|ничего не|пока не|переведи|как бы ты|что ты будешь)`,
}

const spanish: Phrases = {
  intent: pattern`\b(?:(?:voy|vamos|procedo|proceder[ée]) a|d[ée]jame|perm[ií]teme|perm[ií]tame) (?!dejar|necesitar|esperar|explicar|resumir|ser|estar|saber|parar)\p{L}*[aei]r(?:l[oae]s?)?\b|
    \b(?:(?:revis|verific|actualiz|cre|edit|modific|ejecut|busc|agreg|comprob|cambi|implement|arregl|empez|comenz)ar|leer|corregir|añadir|escribir)(?:é|emos)\b|^veamos\b`,
  terse: pattern`^(?:ahora|primero),? (?:necesito|reviso|verifico|actualizo|edito|ejecuto|leo|corrijo|agrego|añado)\b`,
  handover: pattern`\b(?:si (?:quieres|lo|me|te|necesitas|prefieres|deseas|estás|confirmas)|av[ií]same|dime|por favor|cuando|en cuanto|una vez|puedes|tu (?:confirmación|aprobación)|más tarde|la próxima)\b`,
  wordsOnly: pattern`\b(?:un plan|tu plan|planifica|traduce|no (?:cambies|modifiques|hagas|edites)|qué harías|cómo harías)\b`,
}

const portuguese: Phrases = {
  intent: pattern`\b(?:vou|vamos|irei|deixe-me|deixa eu|deixe eu) (?:agora |primeiro |também )?(?!deixar|precisar|esperar|aguardar|explicar|resumir|ser|estar|ficar|parar|manter|lembrar)\p{L}*[aei]r\b`,
  terse: pattern`^(?:agora|primeiro),? (?:eu )?preciso\b`,
  handover: pattern`\b(?:se (?:você|quiser|precisar|preferir)|avise|me (?:diga|avisa|fale)|assim que|quando|caso|você pode|sua (?:confirmação|aprovação)|mais tarde)\b`,
  wordsOnly: pattern`\b(?:um plano|seu plano|planeje|traduza|não (?:altere|mude|faça|edite)|você faria)\b`,
}

const french: Phrases = {
  intent: pattern`\b(?:je vais|nous allons|on va|laisse[z]?-moi) (?:maintenant |d'abord |donc |ensuite |aussi |les? |la |l'|y ){0,2}
    (?!laisser|attendre|expliquer|résumer|être|rester|garder|savoir)\p{L}+(?:er|ir|re)\b|(?:^|, )(?:${WORK.frenchStem}e?ons|voyons|mettons|lisons)\b`,
  terse: pattern`\bje (?:${WORK.frenchStem}e|lis|mets|dois)\b`,
  handover: pattern`\b(?:si (?:vous|tu|besoin)|dites-moi|dis-moi|n'hésite[z]?|veuillez|dès que|une fois|quand|(?:votre|ton|ta) (?:accord|confirmation|feu vert)|vous pouvez|tu peux|plus tard|la prochaine)\b`,
  wordsOnly: pattern`\b(?:un plan|(?:ton|votre) plan|planifie|tradui(?:s|sez)|ne (?:modifie|change|touche|fais)z? (?:rien|pas)|ferais-tu|feriez-vous)\b`,
}

const german: Phrases = {
  intent: pattern`\b(?:ich werde|werde ich|lass(?:en sie|t)? (?:mich|uns))\b.* ${WORK.germanStem}e?n\b|
    \b(?:jetzt|nun|zuerst|zunächst|als nächstes|dann) (?:${WORK.germanStem}e ich|${WORK.germanStem}e?n wir)\b|\bich ${WORK.germanStem}e\b.* (?:jetzt|nun|zuerst|zunächst|kurz|mal)\b`,
  terse: pattern`^ich ${WORK.germanStem}e\b|^(?:jetzt|nun|zuerst) muss ich\b`,
  handover: pattern`\b(?:wenn|falls|sobald|bitte|bescheid|wissen|(?:deine|ihre)r? (?:bestätigung|freigabe|zustimmung)|du kannst|sie können|bei bedarf|später|künftig|nächstes mal)\b`,
  wordsOnly: pattern`\b(?:einen plan|dein plan|plane|übersetze|(?:noch )?nichts|würdest du)\b`,
}

const italian: Phrases = {
  intent: pattern`\b(?:(?:vado|procedo|provo) (?:ad?|con)|(?:fammi|lasciami) (?!sapere)\p{L}+re|(?:controll|verific|aggiorn|modific|cre|cerc)h?erò|
    (?:ora|adesso) ${WORK.italian})\b`,
  terse: pattern`(?:^|: )${WORK.italian} (?:subito|il|la|lo|i|le|gli|l)\b`,
  handover: pattern`\b(?:se (?:vuoi|preferisci|serve)|fammi sapere|dimmi|per favore|appena|puoi|tua conferma|più tardi)\b`,
  wordsOnly: pattern`\b(?:un piano|pianifica|traduci|non (?:modificare|cambiare)|faresti)\b`,
}

export const LANGUAGES: Phrases[] = [
  english,
  chinese,
  japanese,
  korean,
  russian,
  spanish,
  portuguese,
  french,
  german,
  italian,
]

/** Sentences that may trail an announcement without changing what it is. */
export const AFTERTHOUGHT = pattern`^(?:(?:just |give me )?(?:one|a) (?:moment|sec(?:ond)?)|(?:please )?(?:hold on|wait|stand by)(?: a moment)?|
  [请請]?稍[等候](?:一下|片刻)?|少々お待ちください|잠시만 기다려 ?주세요|одну минуту|un momento?|um momento|un instant|einen moment)(?:,? please)?\P{L}*$|
  ^(?:this|that) (?:will|should) `

/** A look at the project comes before any plan, so it is a step even when the user wants only words. */
export const LOOK_FIRST = pattern`\b(?:let me (?:first )?(?:check|look|read|explore|examine|inspect|search|take a look|start by (?:read|look|explor|examin)ing))\b|[让讓]我先?(?:查看|看|检查|读)`
