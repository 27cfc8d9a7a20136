/** @import { Outcome, Prevention } from "./types.js" */
import { byId, fill, make } from "./dom.js";
import { Player } from "./player.js";
import { Report } from "./report.js";
import { SharePanel } from "./share.js";

const RUNS_KEPT = 6;

/** Everything that the page shows of a run. */
export class OutcomeView {
  #root = byId("outcome");
  #share = new SharePanel(byId("story-share"));
  #player = new Player(() => this.#share.place(this.#player.place));
  #report = new Report(byId("story-report"), "The whole run, with its timeline", "kafkasim-run.html");

  /**
   * @param {Outcome} outcome
   * @param {{track: number, at: number}} [place]
   */
  show(outcome, place) {
    this.#root.hidden = this.#root.inert = false;
    byId("conclusion").dataset.tone = outcome.tone;
    byId("headline").textContent = outcome.headline;
    byId("details").textContent = outcome.details.join(" ");
    fill(byId("warnings"), "li", outcome.warnings);
    fill(byId("findings"), "li", []);
    byId("prevent").hidden = !outcome.preventable;
    this.#player.show(outcome.tracks, place);
    this.#share.show(outcome.share, "The command prints the same digest as this run has: ", make("code", { id: "digest" }, outcome.digest));
    this.#share.place(this.#player.place);
    this.#report.show(outcome.page);
    this.#remember(outcome);
  }

  /** @param {Prevention} prevention */
  showPrevention({ findings, page }) {
    const list = byId("findings");
    fill(list, "li", findings);
    list.tabIndex = -1;
    list.focus({ preventScroll: true });
    byId("prevent").hidden = true;
    this.#report.show(page);
  }

  /** Greys the run out, because the form no longer describes it. */
  outdate() {
    this.#player.pause();
    this.#root.inert = true;
  }

  /**
   * Adds a run to the table of the latest ones.
   * @param {Outcome} outcome
   */
  #remember({ scenario, seed, digest, controls, figures }) {
    const settings = `acks=${controls.acks}, flush: ${controls.flush}, min ISR ${controls.minISR}, Kafka ${controls.kafka}`;
    const cells = [figures.lost, figures.acked, figures.notAcked, figures.ackP50, figures.withoutWrites].map((text) => make("td", {}, text));
    const row = make("tr", {}, make("td", {}, `${scenario}, seed ${seed}`, make("small", {}, settings)), ...cells);
    row.dataset.digest = digest;
    const table = byId("earlier-rows", HTMLTableSectionElement);
    const others = [...table.rows].filter((other) => other.dataset.digest !== digest || other.textContent !== row.textContent);
    table.replaceChildren(row, ...others.slice(0, RUNS_KEPT - 1));
    byId("earlier").hidden = false;
  }
}
