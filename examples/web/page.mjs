const element = (id) => document.getElementById(id);
let worker;

function show(status, isBusy) {
  element("status").textContent = status;
  element("inputs").disabled = isBusy;
  element("stop").hidden = !isBusy;
  element("progress").hidden = true;
}

// A worker that is computing hears nothing, and wasm never gives memory back.
function dropModel() {
  worker?.terminate();
  worker = undefined;
}

function fail(fault) {
  dropModel();
  show("", false);
  element("fault").textContent = fault;
}

function receive({ data: { loaded, isReading, piece, isRelaxed, isDone, fault } }) {
  if (fault) return fail(fault);
  if (isDone) return show("Done.", false);
  if (isReading) return show("Reading the question…", true);
  if (!piece) {
    element("status").textContent = `Loading the model: ${Math.round(100 * loaded)}%`;
    Object.assign(element("progress"), { value: loaded, hidden: false });
    return;
  }
  show("Answering…", true);
  element("answer").append(piece.text);
  const hasKiln = element("kiln").checked;
  const row = element(hasKiln ? "with" : "without");
  if (hasKiln) row.cells[0].textContent = `With Kiln (${isRelaxed ? "relaxed" : "plain"} SIMD)`;
  row.cells[1].textContent = piece.promptSpeed.toFixed(1);
  row.cells[2].textContent = piece.speed.toFixed(1);
}

element("form").onsubmit = (event) => {
  event.preventDefault();
  element("answer").textContent = element("fault").textContent = "";
  show("Starting…", true);
  worker ??= Object.assign(new Worker("worker.mjs", { type: "module" }), {
    onmessage: receive,
    onerror: (error) => fail(`The worker failed: ${error.message ?? "it could not start"}`),
  });
  const [file] = element("file").files;
  worker.postMessage({ file, hasKiln: element("kiln").checked, question: element("question").value });
};

element("stop").onclick = () => {
  dropModel();
  show("Stopped.", false);
};

element("kiln").onchange = dropModel;

element("file").onchange = () => {
  dropModel();
  for (const cell of document.querySelectorAll("td")) cell.textContent = "–";
};
