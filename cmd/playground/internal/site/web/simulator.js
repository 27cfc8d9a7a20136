/** @import { Operations, Problem } from "./types.js" */
/** @typedef {{module: WebAssembly.Module, script: string}} Program */
/** @typedef {(text: string, share: number) => void} Progress */

/** A request that has no answer. line is the scenario's line that is at fault, or 0. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({ message, line }) {
    super(message);
    this.line = line;
  }
}

/** A request that was ended before its answer. */
export class Cancelled extends Error {}

/** @param {string} name */
async function get(name) {
  const response = await fetch(name);
  if (!response.ok || !response.body) throw new Error(`${name} gave HTTP status ${response.status}`);
  return response.body;
}

/**
 * Fetches and compiles the simulator. Workers are started from what this returns, and so need no network.
 * @param {(bytes: number) => void} received
 * @returns {Promise<Program>}
 */
export async function download(received) {
  const [script, packed] = await Promise.all([get("worker.js"), get("simulator.bin")]);
  let bytes = 0;
  const counted = packed.pipeThrough(
    new TransformStream({
      transform(chunk, next) {
        received((bytes += chunk.length));
        next.enqueue(chunk);
      },
    }),
  );
  const wasm = new Response(counted.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
  const source = new Blob([await new Response(script).text()], { type: "text/javascript" });
  // A worker from a blob is bound by the page's Content-Security-Policy. One from a URL would not be.
  return { module: await WebAssembly.compileStreaming(wasm), script: URL.createObjectURL(source) };
}

/** One worker, which is started when it is first needed and again after a cancel. */
export class Simulator {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Map<number, {resolve: (answer: string) => void, reject: (error: Error) => void, progress?: Progress}>} */
  #waiting = new Map();
  #lastId = 0;
  #program;

  /** @param {Program} program */
  constructor(program) {
    this.#program = program;
  }

  /**
   * @template {keyof Operations} Name
   * @param {Name} operation
   * @param {Operations[Name][0]} request
   * @param {{progress?: Progress, files?: Map<string, File>}} [options] files is what the simulator finds in its working directory.
   * @returns {Promise<Operations[Name][1]>}
   */
  async call(operation, request, { progress, files } = {}) {
    const id = ++this.#lastId;
    /** @type {string} */
    const text = await new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject, progress });
      (this.#worker ??= this.#start()).postMessage({ id, operation, request: JSON.stringify(request), files });
    });
    const answer = JSON.parse(text);
    if (answer.problem) throw new Refusal(answer.problem);
    return answer.value;
  }

  /**
   * Ends the requests that are under way. A run never yields to the worker's event loop, so the worker has to go with them.
   * @param {Error} [reason]
   */
  cancel(reason = new Cancelled()) {
    if (this.#waiting.size > 0) this.#end(reason);
  }

  /** @param {Error} reason */
  #end(reason) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#waiting.forEach(({ reject }) => reject(reason));
    this.#waiting.clear();
  }

  #start() {
    const worker = new Worker(this.#program.script);
    /** @param {string} why */
    const crash = (why) => {
      const message = `The simulator stopped: ${why}. If the run needs more memory than a browser gives it, use the kafkasim command.`;
      if (worker === this.#worker) this.#end(new Refusal({ message, line: 0 }));
    };
    worker.onerror = (event) => crash(event.message || "its worker did not start");
    worker.onmessage = ({ data }) => {
      const caller = this.#waiting.get(data.id);
      if ("crash" in data) {
        crash(data.crash);
      } else if ("answer" in data) {
        this.#waiting.delete(data.id);
        caller?.resolve(data.answer);
      } else {
        caller?.progress?.(data.text, data.share);
      }
    };
    worker.postMessage({ module: this.#program.module });
    return worker;
  }
}
