/** @import { Catalog, Opened, Problem, RunRequest } from "./types.js" */
import { SettingControls, UNCHANGED } from "./controls.js";
import { byId, make } from "./dom.js";
import { Editor } from "./editor.js";
import { OutcomeView } from "./outcome.js";
import { Cancelled, Refusal } from "./simulator.js";
import { Status } from "./status.js";

const FIRST_STORIES = ["power-outage", "isolated-leader", "isr-of-one", "unclean-election", "kip-966", "leader-failover"];
const TYPING_PAUSE_MS = 250;
// docs/playground.md states this limit.
const LINK_SECONDS = 30;

/** The view that runs a story of the catalog, or an edited scenario. */
export class StoryView {
  #story = byId("story", HTMLSelectElement);
  #variant = byId("variant", HTMLSelectElement);
  #seed = byId("seed", HTMLInputElement);
  #own = new Option("Your own scenario", "");
  #ownText = "";
  #editor = new Editor({ edited: () => this.#edited(), run: () => this.run() });
  #outcome = new OutcomeView();
  #status = new Status(byId("story-status"), byId("run"), () => this.#runner.cancel());
  #controls;
  #texts;
  #inspector;
  #runner;
  #ran;
  /** Counts the changes of the form, so that the answer to an earlier one can be dropped. */
  #turn = 0;
  #typing = 0;

  /**
   * @param {Catalog} catalog
   * @param {import("./simulator.js").Simulator} inspector Answers at once, even while the runner is busy.
   * @param {import("./simulator.js").Simulator} runner
   * @param {(link: string) => void} ran Is given the link to each run that the visitor has started.
   */
  constructor(catalog, inspector, runner, ran) {
    this.#inspector = inspector;
    this.#runner = runner;
    this.#ran = ran;
    this.#texts = new Map(catalog.stories.map(({ name, text }) => [name, text]));
    this.#controls = new SettingControls(byId("story-controls"), catalog.choices, "the scenario", () => this.run());
    /** @type {(label: string, names: string[]) => HTMLElement} */
    const group = (label, names) => make("optgroup", { label }, ...names.map((name) => new Option(name, name)));
    const rest = [...this.#texts.keys()].filter((name) => !FIRST_STORIES.includes(name));
    this.#story.append(group("Start with these", FIRST_STORIES), group("All other stories", rest));
    this.#story.onchange = () => {
      this.#fill({ story: this.#story.value, text: this.#ownText, variant: "", controls: UNCHANGED, seed: "" });
      void this.run();
    };
    this.#variant.onchange = () => this.run();
    this.#seed.oninput = () => this.#outdate();
    byId("story-form").onsubmit = (event) => {
      event.preventDefault();
      void this.run();
    };
    byId("prevent").onclick = () => this.#prevent();
    this.#fill({ story: FIRST_STORIES[0], text: "", variant: "", controls: UNCHANGED, seed: "" });
  }

  /**
   * Shows what a link asks for, and runs it if that is small.
   * @param {Opened} link
   */
  async open(link) {
    this.#fill(link.request);
    this.#editor.open = link.request.story === "";
    if (link.start) return this.run({ link });
    const turn = this.#outdate("Press Run to start.");
    await this.#inspect(turn);
  }

  /** @param {string} text */
  openScenario(text) {
    this.#fill({ story: "", text, variant: "", controls: UNCHANGED, seed: "" });
    this.#editor.open = false;
    return this.run();
  }

  /** @param {{link?: Opened, first?: boolean}} [cause] What started the run, unless the visitor did. */
  async run({ link, first } = {}) {
    const turn = this.#outdate();
    this.#status.progress("Starting", -1);
    const tooLong = new Cancelled(`This link's run was stopped after ${LINK_SECONDS} seconds. Press Run to let it take as long as it needs.`);
    const limit = link && setTimeout(() => turn === this.#turn && this.#runner.cancel(tooLong), LINK_SECONDS * 1000);
    try {
      // The runner reads the scenario too, so that Cancel always has something to end.
      if (!(await this.#inspect(turn, this.#runner))) return;
      const outcome = await this.#runner.call("run", this.#request, { progress: this.#status.progress });
      this.#status.clear();
      this.#outcome.show(outcome, link);
      if (!link && !first) this.#ran(outcome.share.link);
    } catch (error) {
      if (turn === this.#turn) this.#status.fail(error);
    } finally {
      clearTimeout(limit);
    }
  }

  /** @returns {RunRequest} */
  get #request() {
    const story = this.#story.value;
    return { story, text: story ? "" : this.#editor.text, variant: this.#variant.value, controls: this.#controls.values, seed: this.#seed.value.trim() };
  }

  /** @param {RunRequest} request */
  #fill({ story, text, variant, controls, seed }) {
    if (story === "") this.#keepOwn(text);
    this.#story.value = story;
    this.#editor.text = this.#texts.get(story) ?? text;
    this.#variant.replaceChildren(new Option(variant, variant));
    this.#controls.values = controls;
    this.#seed.value = seed;
    byId("description").textContent = "";
    byId("variant-field").hidden = true;
  }

  /**
   * Keeps the visitor's scenario in the list, so that a look at another story does not lose it.
   * @param {string} text
   */
  #keepOwn(text) {
    this.#ownText = text;
    this.#story.prepend(this.#own);
  }

  #edited() {
    this.#keepOwn(this.#editor.text);
    this.#story.value = "";
    const turn = this.#outdate();
    this.#typing = setTimeout(() => this.#inspect(turn), TYPING_PAUSE_MS);
  }

  /** Ends all work on the form as it was, and returns the new turn. */
  #outdate(notice = "The form has changed. Press Run to see the result.") {
    clearTimeout(this.#typing);
    this.#runner.cancel();
    this.#outcome.outdate();
    this.#status.notice(notice);
    return ++this.#turn;
  }

  /**
   * Fills in what the scenario says of itself, and shows any mistake. It reports whether the form can be run.
   * @param {number} turn
   */
  async #inspect(turn, simulator = this.#inspector) {
    /** @type {Problem | null} */
    let problem;
    try {
      const summary = await simulator.call("inspect", this.#request);
      if (turn !== this.#turn) return false;
      byId("description").textContent = summary.description;
      byId("variant-field").hidden = summary.variants.length === 0;
      this.#variant.replaceChildren(new Option("None", ""), ...summary.variants.map((name) => new Option(name, name)));
      this.#variant.value = summary.variant;
      this.#seed.placeholder = summary.seed;
      this.#controls.showOwn(summary.own);
      problem = summary.problem;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (turn !== this.#turn) return false;
      problem = error;
    }
    this.#editor.mark(problem?.line ? problem : null);
    if (problem?.line) this.#editor.open = true;
    if (problem) this.#status.fail(new Error(problem.line ? `Nothing can run until line ${problem.line} of the scenario is mended.` : problem.message));
    return problem === null;
  }

  async #prevent() {
    this.#runner.cancel();
    const turn = ++this.#turn;
    this.#status.progress("Running the same seed with other settings", -1);
    try {
      const prevention = await this.#runner.call("prevent", this.#request);
      this.#status.clear();
      this.#outcome.showPrevention(prevention);
    } catch (error) {
      if (turn === this.#turn) this.#status.fail(error);
    }
  }
}
