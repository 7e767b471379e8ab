// A model that answers questions, for the page's worker and for Node.
import { hasRelaxedSimd } from "./relaxed-simd.mjs";

// A 32-bit C library cannot seek further.
const MOST_FILE_BYTES = 2 ** 31 - 1;
const MOST_QUESTION_BYTES = 32768;

// `file` is a Blob. `mount` shows it to the module's file system, and gives its path there.
export async function loadChat({ file, mount, hasKiln, onProgress, isRelaxed = hasRelaxedSimd() }) {
  if ((await file.slice(0, 4).text()) !== "GGUF") throw new Error("it is not a GGUF file");
  if (file.size > MOST_FILE_BYTES) {
    throw new Error(`it has ${(file.size / 2 ** 30).toFixed(1)} GiB, and the limit is 2 GiB`);
  }
  const { default: instantiate } = await import(isRelaxed ? "./relaxed.mjs" : "./plain.mjs");
  let lastComplaint = "";
  const wasm = await instantiate({ printErr: (line) => (lastComplaint ||= line) });

  // Calls a function of chat.c that returns null, or else what went wrong.
  function call(name, ...values) {
    const types = values.map((value) => (typeof value === "string" ? "string" : "number"));
    let fault;
    try {
      fault = wasm.ccall(name, "string", types, values);
    } catch (error) {
      fault = lastComplaint || error.message || "llama.cpp stopped, perhaps for lack of memory";
    }
    if (fault) throw new Error(fault.replace(/^\w+: /, "").trim());
  }

  const report = wasm.addFunction((share) => (onProgress(share), 1), "ifi");
  call("chat_load", mount(wasm.FS), Number(hasKiln), report);

  // Yields the answer piece by piece, with the tokens a second so far.
  function* ask(question, mostTokens = 256) {
    if (question.length > MOST_QUESTION_BYTES) throw new Error("the question is too long");
    const start = performance.now();
    call("chat_ask", question);
    const read = performance.now();
    const promptSpeed = (1000 * wasm._chat_position()) / (read - start);
    const decoder = new TextDecoder();
    for (let count = 1, bytes; count <= mostTokens && (bytes = wasm._chat_choose()) >= 0; count++) {
      const at = wasm._chat_piece() >>> 0;
      const text = decoder.decode(wasm.HEAPU8.slice(at, at + bytes), { stream: true });
      call("chat_advance");
      yield { text, promptSpeed, speed: (1000 * count) / (performance.now() - read) };
    }
  }

  return { ask, isRelaxed };
}
