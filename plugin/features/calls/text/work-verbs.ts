// Verbs of work, as patterns. Those of telling, such as show, explain, paste and print, are left out.

/** Any of some words. An underscore stands for a space. */
export const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`

const CHANGES = oneOf(`
  add adjust append apply attempt build bump call change clean clear clone commit compile complete configure convert
  correct create debug delegate delete deploy disable download drop echo edit enable ensure execute export extend fill
  finish fix handle implement import improve initiali[sz]e insert install integrate invoke kill launch lint make mark
  merge migrate modify move overwrite patch perform proceed process pull push rebuild record recreate redo refactor
  regenerate register reinstall remove rename repair replace rerun reset resolve restart restore retry revert rewrite
  run save set simplify split stage swap switch tackle tidy try update upgrade wire wrap write`)
/** These can be done to an exhibit, too: "Let's look at a typical request". */
const LOOKS = oneOf(`
  analy[sz]e begin check compare confirm continue copy count define dig examine explore extract fetch figure find
  format gather generate get grab grep identify inspect investigate list load locate look open prepare put query read
  reproduce research review scan search see start test trace turn use validate verify view`)
const ENGLISH = `(?:${CHANGES}|${LOOKS})`
const gerund = (verbs: string) => `${verbs.replace(/e(?=[|)])/g, "")}[bgmnpt]?ing`

export const WORK = {
  english: `(?:(?:re-?|double-)?${ENGLISH}|do(?= (?:th\\w+|it|so|an?)\\b)|go (?:ahead|with)|take (?:an?\\w* (?:\\w+ )?look|care)|work on)`,
  englishGerund: gerund(ENGLISH),
  englishChange: `(?:(?:re-?)?${CHANGES}|${gerund(CHANGES)})`,
  englishLook: `(?:${LOOKS}|${gerund(LOOKS)})`,
  chinese: oneOf(`
    看 [检檢]?查 [读讀] 搜 找 改 修 更新 添加 加上 增加 [创創]建 建立 新建 [写寫] [编編][辑輯译譯] [删刪] 移除 替[换換] [运運执執]行 跑 [测測尝嘗]?[试試]
    [验驗][证證] [确確][认認] [实實][现現] 安[装裝] [构構]建 [启啟][动動] 重[启啟构構] 分析 [处處]理 [调調]整 配置 生成 提交 打[开開]
    [获獲]取 完善 完成 [开開]始 探索 使用 初始化 保存 清理 [优優]化 列出 [继繼][续續]`),
  /** As they stand before ます. */
  japanese: oneOf(`
    (?:確認|修正|更新|作成|追加|削除|変更|編集|保存|実行|実装|検索|調査|検証|適用|把握|開始|テスト|ビルド|チェック|インストール|試|直|探)(?:し|いたし)
    読み 読み込み 調べ 見 書き 書き込み 書き換え 開き 始め 進め 作り`),
  /** Nouns that take 하다. */
  korean: oneOf(
    "확인 수정 변경 추가 삭제 제거 생성 작성 저장 실행 구현 검색 분석 적용 진행 시작 설치 편집 정리 검토 업데이트 테스트 빌드",
  ),
  /** In the first person of the future. */
  russian: oneOf(`
    (?:провер|(?:по|про)смотр|измен|удал|замен|перепровер|выполн|примен|сохран|продолж|изуч|настро|получ)(?:ю|у|им)
    (?:исправ|обнов|добав|установ|поправ)(?:лю|им) созда(?:м|дим) (?:пере)?запу(?:щу|стим)
    (?:прочита|попробу|протестиру|отредактиру|проанализиру|реализу|откро|сдела|переименуй?)(?:ю|ем)
    (?:найд|поищ|(?:на|за|пере)пиш|начн|внес|прочт|(?:пере)?собер|перейд|взглян)(?:у|[её]м)`),
  russianPresent: oneOf("проверяю исправляю обновляю запускаю читаю создаю добавляю удаляю записываю приступаю"),
  germanStem: oneOf(`
    (?:über)?prüf aktualisier änder bearbeit erstell les such schau korrigier beheb start test ersetz entfern lösch
    implementier öffn schreib speicher untersuch analysier (?:aus)?führ (?:hinzu)?füg (?:an)?pass anseh anschau nachseh`),
  frenchStem: oneOf(`
    v[ée]rifi modifi corrig cré ajout ajust supprim (?:re)?lan[cç] exécut (?:re)?cherch regard examin test appliqu
    rempla[cç] commen[cç] essay`),
  /** Spanish and Portuguese, without the infinitive's r. */
  iberianStem: oneOf(`
    revisa verifica comproba ejecuta executa roda crea cria ac?tualiza corr[ei]gi arregla modifica edita lee? ve
    (?:re)?escribi escreve añadi agrega adiciona elimina remove quita busca instala guarda salva implementa ajusta cambia
    investiga (?:re)?compila aplica reemplaza mejora analiza examina proba move limpia genera reinicia lanza hace`),
  italian: oneOf("controllo verifico aggiorno modifico creo eseguo leggo correggo aggiungo scrivo"),
}
