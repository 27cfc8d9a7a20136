/** @import { Choices, Controls } from "./types.js" */
import { make } from "./dom.js";

/** @type {[keyof Controls, string, string][]} */
const FIELDS = [
  ["acks", "acks", "copies that a send waits for"],
  ["flush", "Flush", "when a broker calls fsync"],
  ["minISR", "Min ISR", "fewest copies for acks=all"],
  ["kafka", "Kafka release", ""],
];

/** @type {Controls} */
export const UNCHANGED = { acks: "", flush: "", minISR: "", kafka: "" };

/** The four settings that both views can change. */
export class SettingControls {
  /** @type {Map<keyof Controls, HTMLSelectElement>} */
  #selects = new Map();
  #source;

  /**
   * @param {HTMLElement} root
   * @param {Choices} choices
   * @param {string} source Where a setting comes from if its control is not set, such as "the scenario".
   * @param {() => void} changed
   */
  constructor(root, choices, source, changed) {
    this.#source = source;
    for (const [key, name, hint] of FIELDS) {
      const select = make("select", { id: `${root.id}-${key}` }, new Option("", ""), ...choices[key].map((value) => new Option(value, value)));
      select.onchange = () => {
        select.classList.toggle("changed", select.value !== "");
        changed();
      };
      root.append(make("div", { className: "field" }, make("label", { htmlFor: select.id }, `${name} `, make("small", {}, hint)), select));
      this.#selects.set(key, select);
    }
    this.showOwn(UNCHANGED);
  }

  get values() {
    const values = { ...UNCHANGED };
    this.#selects.forEach((select, key) => (values[key] = select.value));
    return values;
  }

  set values(values) {
    this.#selects.forEach((select, key) => {
      select.value = values[key];
      select.classList.toggle("changed", select.value !== "");
    });
  }

  /**
   * Names the values that hold where no control is set.
   * @param {Controls} own
   */
  showOwn(own) {
    this.#selects.forEach((select, key) => (select.options[0].text = own[key] ? `${own[key]} (as written)` : `As in ${this.#source}`));
  }
}
