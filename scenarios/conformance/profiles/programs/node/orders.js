// A producer or a consumer on the defaults of kafkajs. The Go package's comment describes its input and output.
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { Kafka } from "kafkajs";
import manifest from "kafkajs/package.json" with { type: "json" };

const topic = "orders";
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

/** @param {string} line */
function say(line) {
  process.stdout.write(`${line}\n`);
}

/**
 * Sends each record as it comes, without waiting for the one before. Each send has a callback of its own, as each
 * request to a server has. Lines that arrive together would share one, and kafkajs swaps the last two sends of a callback.
 * @param {Kafka} kafka
 * @returns {Promise<void>}
 */
async function produce(kafka) {
  const producer = kafka.producer();
  await producer.connect();
  say(manifest.version);
  /** @type {Promise<void>[]} */
  const sends = [];
  for await (const line of input) {
    await setImmediate();
    const [key, value] = line.split(" ");
    sends.push(
      producer.send({ topic, messages: [{ key, value }] }).then(
        () => say(value),
        (error) => console.error(`${value} failed: ${error}`),
      ),
    );
  }
  await Promise.all(sends);
  await producer.disconnect();
}

/**
 * @param {Kafka} kafka
 * @returns {Promise<void>}
 */
async function consume(kafka) {
  const consumer = kafka.consumer({ groupId: "billing" });
  // After an error that it does not retry, kafkajs leaves the restart to whatever runs the process.
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  await consumer.connect();
  await consumer.subscribe({ topics: [topic] });
  say(manifest.version);
  await consumer.run({
    eachMessage: async ({ partition, message }) => {
      say(`${partition} ${message.offset} ${message.value}`);
      if ((await input.next()).done) {
        process.exit(0);
      }
    },
  });
}

// kafkajs logs some levels to standard output, which belongs to the test.
console.info = console.log = console.error;
const [role, bootstrap] = process.argv.slice(2);
await (role === "produce" ? produce : consume)(new Kafka({ brokers: bootstrap.split(",") }));
