/** @import { Share } from "./types.js" */
import { make } from "./dom.js";

/** The link and the command that reproduce a view, each with a button that copies it. */
export class SharePanel {
  #link = make("textarea", { className: "link", readOnly: true, rows: 1, ariaLabel: "Link" });
  #command = make("textarea", { className: "command", readOnly: true, rows: 2, ariaLabel: "Command" });
  #note = make("p", { className: "note" });
  #copied = make("p", { className: "note", role: "status" });
  #linkRow = this.#row(this.#link, "link");
  #fragment = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    root.append(make("h2", {}, "Share or reproduce this"), this.#linkRow, this.#row(this.#command, "command"), this.#note, this.#copied);
  }

  /**
   * @param {Share} share
   * @param {(Node | string)[]} more What to say after the share's own note.
   */
  show(share, ...more) {
    this.#fragment = share.link;
    this.#linkRow.hidden = share.link === "";
    this.#command.value = share.command;
    this.#note.replaceChildren(`${share.note} `, ...more);
    this.place("");
  }

  /**
   * Sets the end of the link.
   * @param {string} place
   */
  place(place) {
    this.#link.value = new URL(`#${this.#fragment}${place}`, location.href).href;
    this.#copied.textContent = "";
  }

  /**
   * @param {HTMLTextAreaElement} field
   * @param {string} what
   */
  #row(field, what) {
    const onclick = async () => {
      try {
        await navigator.clipboard.writeText(field.value);
        this.#copied.textContent = `The ${what} is on the clipboard.`;
      } catch {
        // A page that is served without TLS has no clipboard.
        field.focus();
        field.select();
        this.#copied.textContent = `The browser keeps this page from the clipboard. The ${what} is selected, so that you can copy it.`;
      }
    };
    return make("div", { className: "row" }, field, make("button", { type: "button", className: `copy-${what}`, onclick }, `Copy the ${what}`));
  }
}
