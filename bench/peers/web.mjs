// llama.cpp under Emscripten, with Kiln and without: node web.mjs SITE MODEL.gguf SECONDS
// It prints the scoreboard's lines. Each side is an instance of one of the page's modules.
import { pathToFileURL } from "node:url";

const [site, model, seconds] = process.argv.slice(2);
const { loadFile } = await import(pathToFileURL(`${site}/ask.mjs`));
// With SmolLM2's template, that makes a prompt of about 128 tokens.
const question = `Tell a long story.${" Go on.".repeat(38)}`;

for (const isRelaxed of [true, false]) {
  const sides = [];
  for (const [name, hasKiln] of [["Kiln", true], ["llama.cpp", false]]) {
    sides.push({ name, chat: await loadFile(model, { hasKiln, isRelaxed }), promptSpeed: 0, speed: 0 });
  }
  const end = performance.now() + 1000 * seconds;
  for (let round = 0; round < 3 || performance.now() < end; round++) {
    for (const side of sides) {
      const last = [...side.chat.ask(question, 16)].at(-1);
      for (const key of ["promptSpeed", "speed"]) side[key] = Math.max(side[key], last[key]);
    }
  }
  for (const [job, key, target] of [["prompt", "promptSpeed", 3.5], ["generate", "speed", 2]]) {
    const entrants = sides.map((side) => ({ name: side.name, ns: 1e9 / side[key], right: null }));
    const name = `SmolLM2 Q4_0 ${job}, ${isRelaxed ? "relaxed" : "plain"} SIMD`;
    const line = { section: "Plug-in under Node", job: name, target: isRelaxed ? target : 0 };
    console.log(JSON.stringify({ ...line, allowance_ns: 0, entrants }));
  }
}
