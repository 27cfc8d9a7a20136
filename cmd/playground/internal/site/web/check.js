/** @import { Catalog, CheckedIncident, Opened } from "./types.js" */
/** @import { Item } from "./files.js" */
import { SettingControls } from "./controls.js";
import { byId, make } from "./dom.js";
import { exampleFiles } from "./example.js";
import { chosenFiles, chosenFolder, isFolder, isVariables, layOut, merge } from "./files.js";
import { Report } from "./report.js";
import { SharePanel } from "./share.js";
import { Status } from "./status.js";

/** The view that checks a visitor's deployment. */
export class CheckView {
  /** @type {Item[]} */
  #items = [];
  #isExample = false;
  /** @type {CheckedIncident[]} */
  #incidents = [];
  #seeds = byId("seeds", HTMLSelectElement);
  #incident = byId("incident", HTMLSelectElement);
  #status = new Status(byId("check-status"), byId("check"), () => this.#runner.cancel());
  #report = new Report(byId("check-report"), "The check's report", "kafkasim-check.html");
  #share = new SharePanel(byId("check-share"));
  #controls;
  #runner;
  #turn = 0;

  /**
   * @param {Catalog} catalog
   * @param {import("./simulator.js").Simulator} runner
   * @param {(text: string) => void} openScenario
   */
  constructor(catalog, runner, openScenario) {
    this.#runner = runner;
    this.#controls = new SettingControls(byId("check-controls"), catalog.choices, "your files", () => this.#check());
    this.#seeds.onchange = () => this.#check();
    this.#offer("choose-files", "file-input", chosenFiles);
    this.#offer("choose-folder", "folder-input", chosenFolder);
    byId("example").onclick = async () => {
      byId("check").focus({ preventScroll: true }); // the button is about to go
      await this.add(() => chosenFiles(exampleFiles()));
      this.#isExample = true;
    };
    byId("check-form").onsubmit = (event) => {
      event.preventDefault();
      if (this.#items.length > 0) void this.#check();
      else this.#status.notice("Add your deployment's files first, or try the example.");
    };
    byId("to-share").onclick = () => byId("check-share").querySelector("button")?.focus();
    byId("open-incident").onclick = () =>
      this.#work("Making the scenario", async (check, files) => {
        openScenario(await this.#runner.call("incident", { check, incident: this.#incidents[this.#incident.selectedIndex] }, { files }));
      });
  }

  /** @param {Opened} link */
  open(link) {
    this.#controls.values = link.request.controls;
    this.#seeds.value = String(link.seeds);
    this.#runner.cancel();
    this.#turn++;
    byId("checkup").inert = true;
    if (this.#items.length > 0) this.#status.notice("Press Check to start.");
  }

  /**
   * Adds files, and checks the deployment that they are now part of.
   * @param {() => Item[] | Promise<Item[]>} gather
   */
  async add(gather) {
    try {
      const items = await gather();
      if (items.length === 0) return;
      // The example must not become part of the visitor's own deployment.
      this.#list(merge(this.#isExample ? [] : this.#items, items));
      this.#isExample = false;
    } catch (error) {
      this.#status.fail(error);
    }
  }

  /**
   * @param {string} buttonId
   * @param {string} inputId
   * @param {(files: Iterable<File>) => Item[]} gather
   */
  #offer(buttonId, inputId, gather) {
    const input = byId(inputId, HTMLInputElement);
    byId(buttonId).onclick = () => input.click();
    input.onchange = () => {
      void this.add(() => gather(input.files ?? []));
      input.value = ""; // so that the same file can be chosen again
    };
  }

  /** @param {Item[]} items */
  #list(items) {
    this.#items = items;
    const rows = items.map((item) => {
      const onclick = () => {
        byId("choose-files").focus();
        this.#list(items.filter((other) => other !== item));
      };
      const name = item.name + (isFolder(item) ? ` (a folder with ${item.files.size} files)` : isVariables(item) ? " (for variables)" : "");
      return make("li", {}, make("div", {}, make("span", {}, name), make("button", { type: "button", ariaLabel: `Remove ${item.name}`, onclick }, "Remove")));
    });
    byId("files").replaceChildren(...rows);
    byId("check-intro").hidden = items.length > 0;
    byId("checkup").hidden = true;
    void this.#check();
  }

  #check() {
    byId("checkup").inert = true;
    return this.#work("Starting", async (request, files) => {
      if (files.size === 0 && request.files.length === 0) return;
      const checkup = await this.#runner.call("check", request, { files, progress: this.#status.progress });
      this.#incidents = checkup.incidents;
      this.#incident.replaceChildren(...checkup.incidents.map(({ name, harmed }) => new Option(harmed ? `${name} (harms records)` : name, name)));
      byId("checkup").hidden = byId("checkup").inert = false;
      this.#report.show(checkup.page);
      this.#share.show(checkup.share);
    });
  }

  /**
   * Does something with the form as it stands, in place of whatever was under way.
   * @param {string} text
   * @param {(request: import("./types.js").CheckRequest, files: Map<string, File>) => Promise<void>} work
   */
  async #work(text, work) {
    this.#runner.cancel();
    const turn = ++this.#turn;
    const { files, names } = layOut(this.#items);
    this.#status.progress(text, -1);
    try {
      await work({ files: names, controls: this.#controls.values, seeds: Number(this.#seeds.value) }, files);
      if (turn === this.#turn) this.#status.clear();
    } catch (error) {
      if (turn === this.#turn) this.#status.fail(error);
    }
  }
}
