import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";

const MAX_MESSAGE_BYTES = 8 << 20;
const NEWLINE = 0x0a;

/**
 * The SDK's own stream reads as fast as an agent writes, queues without limit and prints complaints about bad messages
 * on our terminal. This one reads on demand, and gives the SDK only requests and the answers that it is waiting for.
 */
export function messageStream(
  stdin: Writable,
  stdout: Readable,
  onNotification: (method: unknown, params: unknown) => void,
): Stream {
  const awaited = new Set<unknown>();

  async function* incoming(): AsyncGenerator<AnyMessage, void> {
    for await (const chunk of lineBatches(stdout)) {
      for (const message of chunk.flatMap(parseMessage)) {
        if (!("id" in message)) onNotification(message.method, message.params);
        else if ("method" in message || awaited.delete(message.id)) yield message;
      }
      // A pipe that is never empty would otherwise hold off the timers.
      await new Promise(setImmediate);
    }
  }

  const messages = incoming();
  return {
    readable: new ReadableStream({
      async pull(controller): Promise<void> {
        const next = await messages.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
    }),
    writable: new WritableStream({
      write(message): void {
        if (stdin.writableLength > MAX_MESSAGE_BYTES) throw new Error("it does not read what it is sent");
        if ("id" in message && "method" in message) awaited.add(message.id);
        stdin.write(`${JSON.stringify(message)}\n`);
      },
    }),
  };
}

/** The whole lines of each chunk. A line that outgrows the limit is dropped. */
async function* lineBatches(stream: Readable): AsyncGenerator<string[]> {
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      const start = size > MAX_MESSAGE_BYTES ? chunk.indexOf(NEWLINE) : 0;
      yield Buffer.concat([...held, chunk.subarray(start, end)])
        .toString()
        .split("\n");
      held = [];
      size = 0;
    }
    size += chunk.length - end;
    if (size > MAX_MESSAGE_BYTES) held = [];
    else held.push(chunk.subarray(end));
  }
}

/** Agents print banners and logs among their messages. */
function parseMessage(line: string): AnyMessage[] {
  if (!line.includes('"jsonrpc"')) return [];
  try {
    const message = JSON.parse(line);
    return message.jsonrpc === "2.0" ? [message] : [];
  } catch {
    return [];
  }
}
