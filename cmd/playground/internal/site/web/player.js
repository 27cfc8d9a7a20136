/** @import { Track } from "./types.js" */
import { byId, make } from "./dom.js";
import { drawReplica, instant } from "./replica.js";

const FRAME_MS = 14;
const EVENT_MS = 600; // so that an event's note can be read
const NOTES_SHOWN = 5;

/** Shows one frame of one track, and moves among them. */
export class Player {
  /** @type {Track[]} */
  #tracks = [];
  #choice = byId("track", HTMLSelectElement);
  #slider = byId("time", HTMLInputElement);
  #timer = 0;
  #moved;

  /** @param {() => void} moved Is called after the visitor has moved to another place. */
  constructor(moved) {
    this.#moved = moved;
    this.#choice.onchange = () => {
      this.#load();
      this.#go(this.#track.start);
    };
    this.#slider.oninput = () => this.#go(this.#index);
    byId("previous").onclick = () => this.#go(this.#event(-1));
    byId("next").onclick = () => this.#go(this.#event(1));
    byId("to-loss").onclick = () => this.#go(this.#track.record?.frame ?? 0);
    byId("play").onclick = () => (this.#timer ? this.#go(this.#index) : this.#play());
  }

  /**
   * @param {Track[]} tracks
   * @param {{track: number, at: number}} [place] By default, the first track just before its first fault.
   */
  show(tracks, place) {
    this.pause();
    this.#tracks = tracks;
    byId("player").hidden = tracks.length === 0;
    if (tracks.length === 0) return;
    this.#choice.replaceChildren(...tracks.map((track) => new Option(track.title)));
    this.#choice.selectedIndex = place && place.track < tracks.length ? place.track : 0;
    this.#load();
    this.#draw(place && place.at >= 0 ? this.#track.frames.findLastIndex((frame) => frame.at <= place.at) : this.#track.start);
  }

  /** The place that is shown, as the end of a link. */
  get place() {
    return this.#tracks.length > 0 ? `&track=${this.#choice.selectedIndex}&at=${this.#track.frames[this.#index].at}` : "";
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    byId("play").textContent = "Play";
    byId("record").ariaLive = "polite";
  }

  get #track() {
    return this.#tracks[this.#choice.selectedIndex];
  }

  get #index() {
    return this.#slider.valueAsNumber;
  }

  /**
   * Returns the nearest frame in some direction in which something happens, or else the first or the last.
   * @param {1 | -1} direction
   */
  #event(direction) {
    const { frames, record } = this.#track;
    let i = this.#index + direction;
    while (i > 0 && i < frames.length - 1 && !frames[i].notes && i !== record?.frame && frames[i].record === frames[i - 1].record) i += direction;
    return Math.min(Math.max(i, 0), frames.length - 1);
  }

  /** @param {number} index */
  #go(index) {
    this.pause();
    this.#draw(index);
    this.#moved();
  }

  /** Plays from the start, unless the visitor has moved, and stops where the record is lost. */
  #play() {
    const { frames, record, start } = this.#track;
    /** @param {number} i */
    const step = (i) => {
      if (i === frames.length - 1 || (record?.lost && i === record.frame && i > 0)) return this.#go(i);
      this.#draw(i);
      this.#timer = setTimeout(() => step(i + 1), frames[i].notes ? EVENT_MS : FRAME_MS);
    };
    byId("play").textContent = "Pause";
    byId("record").ariaLive = "off";
    step(this.#index === frames.length - 1 || (this.#index === start && !this.#slider.dataset.played) ? 0 : this.#index + 1);
    this.#slider.dataset.played = "yes";
  }

  /** Draws what stays the same through a track. */
  #load() {
    const { frames, record, fault } = this.#track;
    const last = frames.length - 1;
    this.#slider.max = String(last);
    delete this.#slider.dataset.played;
    byId("to-loss").hidden = !record?.lost;
    byId("to-loss").textContent = `Go to where record ${record?.id} ${record?.disappears ? "disappears" : "is lost"}`;
    byId("legend-unknown").hidden = !frames.some((frame) => frame.replicas.some((replica) => replica.onDisk < replica.cached));
    /** @type {(index: number, kind?: string, text?: string) => HTMLElement} */
    const mark = (index, kind = "", text = "") => {
      const element = make("span", { className: kind && index > 0.75 * last ? `${kind} late` : kind }, text);
      element.style.left = `${(100 * index) / last}%`;
      return element;
    };
    byId("marks").replaceChildren(
      ...frames.flatMap((frame, i) => (frame.notes ? [mark(i)] : [])),
      ...(fault >= 0 ? [mark(fault, "fault", "first fault")] : []),
      ...(record?.lost ? [mark(record.frame, "loss", "record lost")] : []),
    );
  }

  /** @param {number} index */
  #draw(index) {
    const { frames, record, highest } = this.#track;
    const frame = frames[index];
    this.#slider.valueAsNumber = index;
    this.#slider.ariaValueText = [instant(frame.at), ...(frame.notes ?? [])].join(". ");
    byId("previous").ariaDisabled = String(index === 0);
    byId("next").ariaDisabled = String(index === frames.length - 1);
    byId("clock").textContent = instant(frame.at);
    byId("leader").textContent = frame.leader < 0 ? "Leader: none" : `Leader: broker ${frame.leader}, epoch ${frame.epoch}`;
    byId("isr").textContent = `ISR: ${frame.isr.join(", ") || "empty"}` + (frame.elr ? ` (also eligible to lead: ${frame.elr.join(", ")})` : "");
    byId("other-faults").replaceChildren(...(frame.faults ?? []).slice(0, 6).map((fault) => make("span", { className: "chip fault" }, fault)));
    const whereabouts = byId("record");
    if (whereabouts.textContent !== (frame.record ?? "")) whereabouts.textContent = frame.record ?? "";
    whereabouts.classList.toggle("gone", record !== null && record.lost && index >= record.frame);
    byId("replicas").replaceChildren(...frame.replicas.map((replica) => drawReplica(replica, frame, highest)));

    /** @type {HTMLElement[]} */
    const notes = [];
    for (let i = index; i >= 0 && notes.length < NOTES_SHOWN; i--) {
      const className = i === index ? "now" : "";
      notes.unshift(...(frames[i].notes ?? []).map((text) => make("li", { className }, make("span", {}, instant(frames[i].at)), make("span", {}, text))));
    }
    byId("notes").replaceChildren(...notes.slice(-Math.max(NOTES_SHOWN, frame.notes?.length ?? 0)));
  }
}
