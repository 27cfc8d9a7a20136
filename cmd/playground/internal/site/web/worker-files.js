// Go's package os calls Node's file functions, for which wasm_exec.js has stubs. This script replaces those that
// read with ones that see the visitor's files, so the library imports a deployment as it does from a disk.
/* exported mount */

/**
 * Makes some files, by their paths, all that the working directory has.
 * @type {(files: Map<string, File>) => string[]} It returns a list to which each file that cannot be read is added.
 */
const mount = (() => {
  const ROOT = "/deployment";
  /** @typedef {File | Set<string>} Entry A directory is the set of its names. */
  /** @typedef {(error: {code: string} | null, value?: unknown) => void} Callback */
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  /** @type {Map<number, {name: string, position: number}>} */
  const opened = new Map();
  /** @type {string[]} */
  let unreadable = [];
  let lastDescriptor = 2;

  /** @param {string} name */
  function resolve(name) {
    /** @type {string[]} */
    const parts = [];
    for (const part of (name.startsWith("/") ? name : `${ROOT}/${name}`).split("/")) {
      if (part === "..") parts.pop();
      else if (part !== "" && part !== ".") parts.push(part);
    }
    return "/" + parts.join("/");
  }

  /**
   * @param {string} name
   * @param {Callback} done
   */
  function stat(name, done) {
    const entry = entries.get(resolve(name));
    if (!entry) return done({ code: "ENOENT" });
    const isFile = entry instanceof File;
    done(null, {
      ...{ dev: 1, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 4096, blocks: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0 },
      mode: isFile ? 0o100444 : 0o040555,
      size: isFile ? entry.size : 0,
      isDirectory: () => !isFile,
    });
  }

  Object.assign(process, { cwd: () => ROOT });
  Object.assign(path, { resolve });
  Object.assign(fs, {
    constants: { O_WRONLY: 1, O_RDWR: 2, O_CREAT: 4, O_TRUNC: 8, O_APPEND: 16, O_EXCL: 32, O_DIRECTORY: 64 },
    stat,
    lstat: stat,
    /** @type {(descriptor: number, done: Callback) => void} */
    fstat(descriptor, done) {
      const file = opened.get(descriptor);
      return file ? stat(file.name, done) : done({ code: "EBADF" });
    },
    /** @type {(name: string, flags: number, mode: number, done: Callback) => void} */
    open(name, flags, _mode, done) {
      const entry = entries.get(resolve(name));
      if (flags & ~64) return done({ code: "EROFS" });
      if (!entry) return done({ code: "ENOENT" });
      if (flags && entry instanceof File) return done({ code: "ENOTDIR" });
      opened.set(++lastDescriptor, { name: resolve(name), position: 0 });
      done(null, lastDescriptor);
    },
    /** @type {(descriptor: number, done: Callback) => void} */
    close(descriptor, done) {
      opened.delete(descriptor);
      done(null);
    },
    /** @type {(name: string, done: Callback) => void} */
    readdir(name, done) {
      const entry = entries.get(resolve(name));
      return entry instanceof Set ? done(null, [...entry]) : done({ code: entry ? "ENOTDIR" : "ENOENT" });
    },
    /** @type {(name: string, done: Callback) => void} */
    readlink: (name, done) => done({ code: entries.has(resolve(name)) ? "EINVAL" : "ENOENT" }),
    /** @type {(descriptor: number, into: Uint8Array, offset: number, length: number, position: number | null, done: Callback) => void} */
    read(descriptor, into, offset, length, position, done) {
      const file = opened.get(descriptor);
      const entry = file && entries.get(file.name);
      if (!file || !(entry instanceof File)) return done({ code: file ? "EISDIR" : "EBADF" });
      const from = position ?? file.position;
      let bytes;
      try {
        bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(entry.slice(from, from + length)));
      } catch {
        unreadable.push(entry.name); // a browser refuses a file that has changed since it was chosen
        return done({ code: "EIO" });
      }
      into.set(bytes, offset);
      if (position === null) file.position += bytes.length;
      done(null, bytes.length);
    },
  });

  return (files) => {
    entries.clear();
    entries.set("/", new Set([ROOT.slice(1)])).set(ROOT, new Set());
    for (const [name, file] of files) {
      let at = ROOT;
      for (const part of name.split("/")) {
        const directory = entries.get(at);
        entries.set(at, (directory instanceof Set ? directory : new Set()).add(part));
        at += "/" + part;
      }
      entries.set(at, file);
    }
    return (unreadable = []);
  };
})();
