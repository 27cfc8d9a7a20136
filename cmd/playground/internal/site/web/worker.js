// The worker's script is wasm_exec.js, worker-files.js and this, joined. Its first message has the compiled simulator, and the rest are requests.

/** @type {Promise<void> | undefined} */
let started;

/** @param {WebAssembly.Module} module */
async function start(module) {
  const go = new Go();
  go.exit = (code) => postMessage({ crash: `it exited with ${code}` });
  void go.run(await WebAssembly.instantiate(module, go.importObject));
}

self.onmessage = async ({ data }) => {
  try {
    await (started ??= start(data.module));
    if (data.module) return;
    const { id } = data;
    const unreadable = mount(data.files ?? new Map());
    kafkasim(
      data.operation,
      data.request,
      (text, share) => postMessage({ id, text, share }),
      (answer) => {
        // The importer may pass over a file that it cannot read, and the page would then describe another deployment.
        const problem = { message: `${unreadable[0]} has changed or moved since you added it. Add it again.`, line: 0 };
        postMessage({ id, answer: unreadable.length > 0 ? JSON.stringify({ problem }) : answer });
      },
    );
  } catch (error) {
    postMessage({ crash: String(error) });
  }
};
