// These types mirror those of the Go packages session and playback, which document their fields.

/** @typedef {{acks: string, flush: string, minISR: string, kafka: string}} Controls */
/** @typedef {Record<keyof Controls, string[]>} Choices */
/** @typedef {{stories: {name: string, text: string}[], choices: Choices, engine: number}} Catalog */
/** @typedef {{message: string, line: number}} Problem */
/** @typedef {{story: string, text: string, variant: string, controls: Controls, seed: string}} RunRequest */
/** @typedef {{description: string, variants: string[], variant: string, seed: string, own: Controls, problem: Problem | null}} Summary */
/** @typedef {{link: string, command: string, note: string}} Share */
/** @typedef {{check: boolean, seeds: number, request: RunRequest, track: number, at: number, start: boolean, notes: string[]}} Opened */
/** @typedef {{findings: string[], page: string}} Prevention */
/** @typedef {{files: string[], controls: Controls, seeds: number}} CheckRequest */
/** @typedef {{name: string, seed: string, harmed: boolean}} CheckedIncident */
/** @typedef {{page: string, incidents: CheckedIncident[], share: Share}} Checkup */

/**
 * @typedef {object} Replica
 * @property {number} broker
 * @property {boolean} [open]
 * @property {number} leads
 * @property {string[]} [faults]
 * @property {number} start
 * @property {number} end
 * @property {[number, number][]} [holes]
 * @property {number} onDisk
 * @property {number} cached
 * @property {boolean} [uncertain]
 * @property {number} highWatermark
 * @property {number} watermarkAt
 * @property {string} [place]
 * @property {number} offset
 */

/**
 * @typedef {object} Frame
 * @property {number} at
 * @property {number} leader
 * @property {number} epoch
 * @property {number[]} isr
 * @property {number[]} [elr]
 * @property {Replica[]} replicas
 * @property {string[]} [faults]
 * @property {string} [record]
 * @property {string[]} [notes]
 */

/**
 * @typedef {object} Track
 * @property {string} title
 * @property {string} partition
 * @property {{id: number, lost: boolean, frame: number, disappears: boolean} | null} record
 * @property {number} highest
 * @property {Frame[]} frames
 * @property {number} start
 * @property {number} fault
 */

/**
 * @typedef {object} Outcome
 * @property {string} headline
 * @property {string[]} details
 * @property {string} tone
 * @property {boolean} preventable
 * @property {{lost: string, acked: string, notAcked: string, ackP50: string, withoutWrites: string}} figures
 * @property {string} scenario
 * @property {string} seed
 * @property {string} digest
 * @property {Controls} controls
 * @property {string[]} warnings
 * @property {Track[]} tracks
 * @property {string} page
 * @property {Share} share
 */

/**
 * Each operation of the simulator, with its request and its answer.
 * @typedef {object} Operations
 * @property {[object, Catalog]} catalog
 * @property {[RunRequest, Summary]} inspect
 * @property {[RunRequest, Outcome]} run
 * @property {[RunRequest, Prevention]} prevent
 * @property {[string, Opened]} open
 * @property {[CheckRequest, Checkup]} check
 * @property {[{check: CheckRequest, incident: CheckedIncident}, string]} incident
 */

export {};
