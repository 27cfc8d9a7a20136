// What a worker's script finds beside a browser's own names.

// From Go's wasm_exec.js.
declare class Go {
  importObject: WebAssembly.Imports;
  exit: (code: number) => void;
  run(instance: WebAssembly.Instance): Promise<void>;
}
declare const fs: object, process: object, path: object;

// From cmd/playground/internal/wasm.
declare function kafkasim(operation: string, request: string, progress: (text: string, share: number) => void, done: (answer: string) => void): void;

// From cmd/playground/internal/site, which puts it before offline.js.
declare const BUILD: { version: string; files: string[] };
