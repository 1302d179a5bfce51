/**
 * Checksums of the texts in OpenCode 1.18.21, 1.19.5 and 2.2.5, which are needed only beside other plugins.
 * To add a release's, run it with an empty second plugin and copy them from the log's `prompt-kept` lines.
 */
export const RELEASED_TEXTS: ReadonlySet<string> = new Set(
  [
    // 1.x: the prompts for each family of models
    "060a921f 066a60e1 328c7a38 342320d2 43c4206c 52808b8a 78d8a096 7f2fb6a6 9633b837 e37cfd49 ecd3fcb6",
    // 1.x: the tools
    "0be3cb35 0e46ab54 155ee251 1bc1b7fd 2bf354d7 360e5a1f 6c7776e4 9f8ae5c4 ab71d703 b5d150eb b6acf639 de60e514",
    "f4b44c36",
    // 1.x: the reminders about plan mode
    "455db97e 5e3db616",
    // 2.x: the prompts for each family of models
    "1ffd1d46 2f0dfef4 3a4162ad 65eb5673 77487f1f 911a2f41 a336c5d8 bbdf83ad eff87182",
    // 2.x: the rest of the system prompt
    "4e922aa0 727716e7 9313fef0 9773c841 b9f7a509 e613b77f",
    // 2.x: the tools
    "1177afc8 14b52b32 2286e01f 4a41b41a 4e1d4d35 8baae59c 9f8eb0bd aa8c0b01 b391ab9c d179dd19 e2b869c8 e2ce6e8a",
    "f7ac633b",
    // 2.x: the tools of Code Mode
    "075cd45d 15d409b3 6b1ac84a 75695b76 af2a17c3 c31ffece c43b58f7 fbfcdb2a",
  ].flatMap((line) => line.split(" ")),
)
