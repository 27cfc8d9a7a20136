import { make } from "./dom.js";
import { Cancelled } from "./simulator.js";

/** The place where a view shows its progress, with a way to cancel, or why it has no result. */
export class Status {
  #text = make("p");
  #bar = make("progress", { ariaLabel: "Progress" });
  #cancel = make("button", { type: "button" }, "Cancel");
  #busy = make("div", { className: "card", hidden: true }, this.#text, this.#bar, this.#cancel);
  #notice = make("p", { className: "notice", role: "status" });
  #problem = make("p", { className: "problem", role: "alert" });
  #root;
  #start;

  /**
   * @param {HTMLElement} root
   * @param {HTMLElement} start The button that starts the work. It takes the focus when Cancel goes.
   * @param {() => void} cancel
   */
  constructor(root, start, cancel) {
    this.#root = root;
    this.#start = start;
    this.#cancel.onclick = cancel;
    root.append(this.#busy, this.#notice, this.#problem);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.#busy.offsetParent) cancel();
    });
  }

  /** @type {import("./simulator.js").Progress} */
  progress = (text, share) => {
    this.#show("busy", "", "");
    this.#text.textContent = `${text}…`;
    if (share < 0) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
  };

  clear() {
    this.#show("done", "", "");
  }

  /** @param {string} text */
  notice(text) {
    this.#show("idle", text, "");
  }

  /** @param {unknown} error */
  fail(error) {
    if (error instanceof Cancelled) this.notice(error.message || "Cancelled.");
    else this.#show("failed", "", error instanceof Error ? error.message : String(error));
  }

  /**
   * @param {"busy" | "done" | "idle" | "failed"} state
   * @param {string} notice
   * @param {string} problem
   */
  #show(state, notice, problem) {
    if (state !== "busy" && document.activeElement === this.#cancel) this.#start.focus({ preventScroll: true });
    this.#root.dataset.state = state;
    this.#busy.hidden = state !== "busy";
    this.#notice.textContent = notice;
    this.#problem.textContent = problem;
  }
}
