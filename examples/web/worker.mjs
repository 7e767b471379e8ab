// Holds one model, so that the page never waits. Each message asks it a question.
import { loadChat } from "./chat.mjs";

let chat;

onmessage = async ({ data: { file, hasKiln, question } }) => {
  function mount(FS) {
    FS.mkdir("/file");
    FS.mount(FS.filesystems.WORKERFS, { blobs: [{ name: "model.gguf", data: file }] }, "/file");
    return "/file/model.gguf";
  }

  try {
    chat ??= await loadChat({ file, mount, hasKiln, onProgress: (loaded) => postMessage({ loaded }) });
    postMessage({ loaded: 1, isReading: true });
    for (const piece of chat.ask(question)) postMessage({ piece, isRelaxed: chat.isRelaxed });
    postMessage({ isDone: true });
  } catch (error) {
    postMessage({ fault: `${chat ? "Cannot answer" : `Cannot load ${file.name}`}: ${error.message}` });
  }
};
