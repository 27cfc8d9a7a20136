/** @import { Problem } from "./types.js" */
import { byId, make, save } from "./dom.js";

// Past this many lines the numbers would cost more than they help.
const MOST_NUMBERED = 5000;

/** The scenario's text, with numbers beside its lines and a mistake marked at its own. */
export class Editor {
  #text = byId("text", HTMLTextAreaElement);
  #lines = byId("lines");
  #toggle = byId("edit");
  #goToLine = byId("go-to-line");
  #wrongLine = 0;

  /** @param {{edited: () => void, run: () => void}} on */
  constructor(on) {
    this.#text.oninput = () => {
      this.#number();
      on.edited();
    };
    this.#text.onscroll = () => (this.#lines.scrollTop = this.#text.scrollTop);
    this.#text.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        on.run();
      }
    };
    this.#toggle.onclick = () => {
      this.open = !this.open;
      if (this.open) this.#text.focus();
    };
    this.#goToLine.onclick = () => this.#selectWrongLine();
    byId("run-edited").onclick = on.run;
    byId("save-scenario").onclick = () => save("scenario.yaml", this.text);
  }

  get text() {
    return this.#text.value;
  }

  set text(text) {
    this.#text.value = text;
    this.#text.setSelectionRange(0, 0);
    this.mark(null);
  }

  get open() {
    return !byId("editor").hidden;
  }

  set open(open) {
    byId("editor").hidden = !open;
    this.#toggle.ariaExpanded = String(open);
    this.#toggle.textContent = open ? "Hide the scenario" : "Edit the scenario";
  }

  /** @param {Problem | null} problem */
  mark(problem) {
    const line = (this.#wrongLine = problem?.line ?? 0);
    byId("text-problem").textContent = problem && (line ? `Line ${line}: ${problem.message}` : problem.message);
    this.#text.ariaInvalid = String(problem !== null);
    this.#text.style.setProperty("--line", String(line || -1));
    this.#goToLine.hidden = !line;
    this.#goToLine.textContent = `Go to line ${line}`;
    this.#number();
  }

  #number() {
    const length = Math.min(this.text.split("\n").length, MOST_NUMBERED);
    this.#lines.parentElement?.style.setProperty("--lines", String(length));
    this.#lines.replaceChildren(...Array.from({ length }, (_, i) => make("div", { className: i + 1 === this.#wrongLine ? "wrong" : "" }, String(i + 1))));
    this.#lines.scrollTop = this.#text.scrollTop;
  }

  #selectWrongLine() {
    const lines = this.text.split("\n").slice(0, this.#wrongLine);
    const end = lines.join("\n").length;
    this.#text.focus();
    this.#text.setSelectionRange(end - (lines.at(-1) ?? "").length, end);
    this.#text.scrollTop = (this.#wrongLine - 4) * parseFloat(getComputedStyle(this.#text).lineHeight);
  }
}
