import { CheckView } from "./check.js";
import { byId, fill, make } from "./dom.js";
import { dropped } from "./files.js";
import { download, Simulator } from "./simulator.js";
import { StoryView } from "./story.js";

/** @typedef {"story" | "check"} View */
/** @type {View[]} */
const VIEWS = ["story", "check"];

/** @param {View} chosen */
function showView(chosen) {
  for (const view of VIEWS) {
    byId(`${view}-view`).hidden = view !== chosen;
    byId(`${view}-tab`).ariaSelected = String(view === chosen);
    byId(`${view}-tab`).tabIndex = view === chosen ? 0 : -1;
  }
}

function connectTabs() {
  VIEWS.forEach((view, i) => {
    byId(`${view}-tab`).onclick = () => showView(view);
    byId(`${view}-tab`).onkeydown = (event) => {
      if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
      showView(VIEWS[1 - i]);
      byId(`${VIEWS[1 - i]}-tab`).focus();
    };
  });
  byId("tabs").hidden = false;
}

/**
 * Takes files that are dropped anywhere on the page. The browser would otherwise leave the page to show them.
 * @param {CheckView} check
 */
function connectDrops(check) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    showView("check");
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    const transfer = event.dataTransfer;
    if (!transfer || !hasFiles(event)) return;
    event.preventDefault();
    showView("check");
    document.body.classList.remove("dragging");
    void check.add(() => dropped(transfer));
  });
}

/** @param {string[]} notes */
function showLinkNotes(notes) {
  fill(byId("link-notes"), "p", notes);
  byId("link-notes").hidden = notes.length === 0;
}

/** Loads all that the page will ever need, and then has the browser refuse every request, even to this site. */
async function loadAndSeal() {
  const bar = byId("loading-progress", HTMLProgressElement);
  byId("loading-text").textContent = `Loading the simulator (${Math.round(bar.max / 1e6)} MB)…`;
  const program = await download((bytes) => (bar.value = bytes));
  // A site without TLS and a private window have no service workers. The page then works offline only until it is reloaded.
  await navigator.serviceWorker?.register("offline.js").catch(() => {});
  const content = "default-src 'none'; script-src 'wasm-unsafe-eval'; style-src 'unsafe-inline'; img-src data:; worker-src blob:; frame-src blob:";
  document.head.append(make("meta", { httpEquiv: "Content-Security-Policy", content }));
  return program;
}

async function start() {
  const program = await loadAndSeal();
  const inspector = new Simulator(program);
  const catalog = await inspector.call("catalog", {});
  const story = new StoryView(catalog, inspector, new Simulator(program), (link) => {
    showLinkNotes([]);
    history.replaceState(null, "", link ? `#${link}` : location.pathname + location.search);
  });
  const check = new CheckView(catalog, new Simulator(program), (text) => {
    showView("story");
    byId("story").focus();
    scrollTo(0, 0);
    void story.openScenario(text);
  });

  /** Follows the address's link, and reports whether that filled in the story's form. */
  async function followLink() {
    if (location.hash.length < 2) return false;
    try {
      const link = await inspector.call("open", location.hash.slice(1));
      showLinkNotes(link.notes);
      showView(link.check ? "check" : "story");
      void (link.check ? check.open(link) : story.open(link));
      return !link.check;
    } catch (error) {
      showLinkNotes([/** @type {Error} */ (error).message.replace(/^./, (first) => first.toUpperCase()) + "."]);
      return false;
    }
  }

  connectTabs();
  connectDrops(check);
  showView("story");
  byId("loading").hidden = true;
  byId("engine").textContent = `This page has engine ${catalog.engine}.`;
  addEventListener("hashchange", followLink);
  if (!(await followLink())) await story.run({ first: true });
}

start().catch((error) => {
  byId("loading").hidden = false;
  byId("loading-progress").hidden = true;
  byId("loading-text").className = "problem";
  byId("loading-text").textContent = `The simulator could not be loaded: ${error.message}`;
});
