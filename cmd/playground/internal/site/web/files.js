// This file gathers what a visitor chooses or drops. It reads no file: the worker does, and only those that the importer asks for.

/**
 * A file or a folder. A folder's files are under their paths within it, and a file is under "".
 * @typedef {{name: string, files: Map<string, File>}} Item
 */

// docs/playground.md states this limit.
const MOST_FILES = 20_000;
// The importer passes over these too, and they can hold most of a repository's files.
const SKIPPED = [".git", "node_modules"];

/** @param {number} count */
function checkCount(count) {
  if (count > MOST_FILES) throw new Error(`The folder has over ${MOST_FILES.toLocaleString("en")} files. Add the folder in it that holds the deployment.`);
}

/** @param {Item} item */
export const isFolder = (item) => !item.files.has("");

/**
 * Compose reads such a file by itself, for its variables. It is no argument of the command.
 * @param {Item} item
 */
export const isVariables = (item) => !isFolder(item) && /^\.env|\.env$/.test(item.name);

/**
 * @param {Iterable<File>} files
 * @returns {Item[]}
 */
export function chosenFiles(files) {
  return [...files].map((file) => ({ name: file.name, files: new Map([["", file]]) }));
}

/**
 * @param {Iterable<File>} files Those below one folder.
 * @returns {Item[]}
 */
export function chosenFolder(files) {
  const item = { name: "", files: new Map() };
  for (const file of files) {
    const [name, ...path] = file.webkitRelativePath.split("/");
    item.name = name;
    if (!path.some((part) => SKIPPED.includes(part))) checkCount(item.files.set(path.join("/"), file).size);
  }
  return item.name ? [item] : [];
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Item[]>}
 */
export async function dropped(transfer) {
  // A transfer is empty once its event has returned, so nothing may be awaited before this.
  const things = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const items = [];
  for (const { entry, file } of things) {
    if (entry?.isDirectory) items.push({ name: entry.name, files: await walk(entry, "", new Map()) });
    else if (file) items.push(...chosenFiles([file]));
  }
  return items;
}

/**
 * @param {FileSystemEntry} directory
 * @param {string} prefix
 * @param {Map<string, File>} files
 */
async function walk(directory, prefix, files) {
  const reader = /** @type {FileSystemDirectoryEntry} */ (directory).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const entry of entries.filter(({ name }) => !SKIPPED.includes(name))) {
      if (entry.isDirectory) await walk(entry, `${prefix}${entry.name}/`, files);
      else files.set(prefix + entry.name, await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject)));
      checkCount(files.size);
    }
  }
}

/**
 * Adds some items to a list. A new one takes the place of one with its name.
 * @param {Item[]} items
 * @param {Item[]} more
 */
export function merge(items, more) {
  // Compose's files merge in order, and an override file has to follow the file that it overrides.
  const rank = (/** @type {Item} */ item) => (isVariables(item) ? 2 : Number(item.name.includes(".override.")));
  return [...new Map([...items, ...more].map((item) => [item.name, item])).values()].sort((a, b) => rank(a) - rank(b));
}

/**
 * Returns the working directory that holds some items, and the command's arguments. A folder alone is the working directory itself.
 * @param {Item[]} items
 */
export function layOut(items) {
  if (items.length === 1 && isFolder(items[0])) return { files: items[0].files, names: ["."] };
  /** @type {Map<string, File>} */
  const files = new Map();
  for (const item of items) item.files.forEach((file, path) => files.set(path ? `${item.name}/${path}` : item.name, file));
  return { files, names: items.filter((item) => !isVariables(item)).map((item) => item.name) };
}
