import { make, save } from "./dom.js";

/** One of the library's own pages, in a frame that runs no script and is as tall as the page. */
export class Report {
  #page = "";
  #url = "";
  #title;
  #frame = make("iframe");
  /** @type {ResizeObserver | undefined} */
  #observer;

  /**
   * @param {HTMLElement} root
   * @param {string} title
   * @param {string} fileName
   */
  constructor(root, title, fileName) {
    this.#title = title;
    const button = make("button", { type: "button", onclick: () => save(fileName, this.#page) }, "Save this page");
    root.append(make("div", { className: "title" }, make("h2", {}, title), button), this.#frame);
  }

  /** @param {string} page */
  show(page) {
    this.#observer?.disconnect();
    URL.revokeObjectURL(this.#url);
    this.#page = page;
    this.#url = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    // A new frame adds nothing to the browser's history, as a new address in the old frame would.
    const frame = make("iframe", { title: this.#title, src: this.#url, onload: () => this.#fit(frame) });
    // Without allow-scripts, the same origin only lets this page measure the report.
    frame.setAttribute("sandbox", "allow-same-origin");
    frame.style.height = this.#frame.style.height;
    this.#frame.replaceWith(frame);
    this.#frame = frame;
  }

  /** @param {HTMLIFrameElement} frame */
  #fit(frame) {
    const page = frame.contentDocument;
    if (!page) return;
    page.querySelector("main")?.style.setProperty("padding", "1rem min(1rem, 3vw)");
    for (const scripted of page.querySelectorAll("iframe")) {
      scripted.replaceWith(make("p", { className: "lead" }, 'This drawing needs a script, and the playground runs none in a report. Press "Save this page" and open the file to see it.'));
    }
    this.#observer = new ResizeObserver(() => {
      const { height } = page.documentElement.getBoundingClientRect();
      if (height > 0) frame.style.height = `${Math.ceil(height) + 2}px`;
    });
    this.#observer.observe(page.documentElement);
  }
}
