import { setTimeout as sleep } from "node:timers/promises";
import { isCancel, text } from "@clack/prompts";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { plain } from "./output.ts";

const DRAIN_MS = 40;

/** The person left the prompt, or what it asked about was settled elsewhere. */
export class Withdrawn extends Error {}

/**
 * Asks until `read` accepts the reply. It is typed and never preselected, so that an Enter pressed while the agent
 * was working decides nothing.
 */
export async function ask<Value>(
  message: string,
  read: (reply: string) => Value,
  signal?: AbortSignal,
): Promise<Value> {
  const validate = (reply = ""): string | undefined => {
    try {
      read(reply);
      return undefined;
    } catch (error) {
      return plain(error instanceof PawlError ? error.fix : messageOf(error));
    }
  };
  const reply = await text({ message: plain(message), validate, signal });
  if (isCancel(reply)) throw new Withdrawn();
  return read(reply ?? "");
}

/** Keys typed while the agent worked wait in the terminal's buffer, and would answer a question not yet seen. */
export async function discardTypedAhead(): Promise<void> {
  const ignore = (): void => undefined;
  process.stdin.setRawMode(true).on("data", ignore).resume();
  await sleep(DRAIN_MS);
  process.stdin.off("data", ignore).pause().setRawMode(false);
}

export function agree(question: string, signal?: AbortSignal): Promise<boolean> {
  const read = (reply: string): boolean => {
    const [, yes, no] = /^(?:(y|yes)|(n|no))\.?$/.exec(reply.normalize("NFKC").trim().toLowerCase()) ?? [];
    if (!yes && !no) throw new Error("Reply yes or no.");
    return Boolean(yes);
  };
  return ask(`${question} (yes or no)`, read, signal);
}
