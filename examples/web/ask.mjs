// The page's modules under Node: node ask.mjs [--off] [--plain] [--tokens N] MODEL.gguf QUESTION
// It prints the answer, and then the tokens a second to standard error.
import { openAsBlob } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { loadChat } from "./chat.mjs";

export async function loadFile(path, options) {
  function mount(FS) {
    FS.mkdir("/file");
    FS.mount(FS.filesystems.NODEFS, { root: dirname(resolve(path)) }, "/file");
    return `/file/${basename(path)}`;
  }

  return loadChat({ file: await openAsBlob(path), mount, onProgress() {}, ...options });
}

async function main() {
  const flag = { type: "boolean" };
  const options = { off: flag, plain: flag, tokens: { type: "string", default: "256" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length !== 2) throw new Error("give a model's file and a question");
  const isRelaxed = values.plain ? false : undefined;
  const chat = await loadFile(positionals[0], { hasKiln: !values.off, isRelaxed });
  let last;
  for (last of chat.ask(positionals[1], Number(values.tokens))) process.stdout.write(last.text);
  console.log();
  if (last) console.error(`Prompt ${last.promptSpeed.toFixed(1)}, answer ${last.speed.toFixed(1)}`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  main().catch((error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
}
