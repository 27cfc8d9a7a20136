// This file draws one replica of one frame. Every figure comes from the frame.
/** @import { Frame, Replica } from "./types.js" */
import { make } from "./dom.js";

/**
 * Writes an instant as the reports do.
 * @param {number} micros
 */
export function instant(micros) {
  return `${(Math.floor(micros / 1000) / 1000).toFixed(3)}s`;
}

/**
 * @param {Replica} replica
 * @param {Frame} frame
 * @returns {[string, string][]} The class and the text of each label.
 */
function labels(replica, frame) {
  /** @type {[string, string][]} */
  const all = [];
  if (!replica.open) all.push(["down", "not serving"]);
  else if (replica.leads < 0) all.push(["", "follower"]);
  else if (replica.broker === frame.leader) all.push(["leader", "leader"]);
  else all.push(["deposed", "still acts as leader"]);
  if (frame.isr.includes(replica.broker)) all.push(["isr", "in ISR"]);
  for (const fault of replica.faults ?? []) all.push(["fault", fault]);
  return all;
}

/** @param {Replica} replica */
function describeDisk({ start, end, onDisk, cached, uncertain }) {
  if (start === end) return "the log is empty";
  if (uncertain) return `offsets from ${onDisk} on may be gone`;
  if (onDisk === end) return "all on disk";
  if (cached === start) return "all only in the page cache";
  if (onDisk === cached) return `on disk below ${onDisk}, the rest only in the page cache`;
  return `on disk below an offset between ${onDisk} and ${cached}`;
}

/**
 * @param {Replica} replica
 * @param {Frame} frame
 */
function describeOffsets(replica, frame) {
  const parts = [replica.start > 0 ? `Log start ${replica.start}, log end ${replica.end}` : `Log end ${replica.end}`];
  if (replica.highWatermark >= 0) {
    const when = instant(replica.watermarkAt) === instant(frame.at) ? "" : ` (at ${instant(replica.watermarkAt)})`;
    parts.push(`high watermark ${replica.highWatermark}${when}`);
  }
  parts.push(describeDisk(replica));
  if (replica.holes) parts.push(`lacks offsets ${replica.holes.map(([first, end]) => `${first} to ${end - 1}`).join(", ")}`);
  return parts.join(" · ");
}

/**
 * @param {Replica} replica
 * @param {Frame} frame
 * @param {number} highest The offset at the right edge.
 */
export function drawReplica(replica, frame, highest) {
  const log = make("div", { className: "log", ariaHidden: "true" });
  /** @type {(className: string, from: number, to?: number) => void} */
  const draw = (className, from, to) => {
    const shape = make("div", { className });
    shape.style.left = `${(100 * from) / highest}%`;
    if (to !== undefined) shape.style.width = `${(100 * (to - from)) / highest}%`;
    if (to !== from) log.append(shape);
  };
  draw("disk", replica.start, replica.onDisk);
  draw("unknown", replica.onDisk, replica.cached);
  draw("cache", replica.cached, replica.end);
  for (const [first, end] of replica.holes ?? []) draw("hole", first, end);
  if (replica.highWatermark >= 0) draw("watermark", replica.highWatermark);
  if (replica.place) draw(replica.place === "unknown" || replica.place === "damaged" ? "pin unsure" : "pin", replica.offset + 0.5);

  const chips = labels(replica, frame).map(([kind, text]) => make("span", { className: `chip ${kind}` }, text));
  const who = make("div", { className: "who" }, make("b", {}, `Broker ${replica.broker}`), ...chips);
  return make("div", { className: "replica" }, who, log, make("p", { className: "offsets" }, describeOffsets(replica, frame)));
}
