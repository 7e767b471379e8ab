// Runs a WASI program that only prints, in the module that suits this engine.
import { hasRelaxedSimd } from "./relaxed-simd.mjs";

export async function runSelftest() {
  let printed = "", memory;
  const calls = {
    fd_write(_, pieces, count, written) {
      const words = new Uint32Array(memory.buffer, pieces, 2 * count);
      let total = 0;
      for (let i = 0; i < words.length; i += 2) {
        printed += new TextDecoder().decode(new Uint8Array(memory.buffer, words[i], words[i + 1]));
        total += words[i + 1];
      }
      new Uint32Array(memory.buffer, written)[0] = total;
      return 0;
    },
  };
  const UNSUPPORTED = 52;
  const wasi_snapshot_preview1 = new Proxy(calls, { get: (_, name) => calls[name] ?? (() => UNSUPPORTED) });
  const file = hasRelaxedSimd() ? "relaxed.wasm" : "plain.wasm";
  const { instance } = await WebAssembly.instantiateStreaming(fetch(file), { wasi_snapshot_preview1 });
  ({ memory } = instance.exports);
  try {
    instance.exports._start();
  } catch (error) {
    printed += error;
  }
  return printed;
}
