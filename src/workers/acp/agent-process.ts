import { setTimeout as delay } from "node:timers/promises";
import {
  type ClientConnection,
  client,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { messageOf } from "../../base/pawl-error.ts";
import type { Redactor } from "../../base/redact.ts";
import type { ConfinedProcess, ProcessExit } from "../../sandbox/sandbox.ts";
import { RedactedTail } from "./agent-text.ts";
import { messageStream } from "./message-stream.ts";

/** An exit and the end of the output are seen separately, and in either order. */
const SETTLE_MS = 2000;

export class AgentDied extends Error {}

/** An engine's process and the ACP connection to it. */
export class AgentProcess {
  readonly child: ConfinedProcess;
  /** Called for whatever the agent sends of its own accord, with the update if it is one. */
  onMessage: (update?: unknown) => void = () => {};
  /** Says whether a tool call may go ahead. Outside a turn there is none, and nothing may. */
  permits: ((call: ToolCallUpdate) => Promise<boolean>) | undefined;
  readonly #connection: ClientConnection;
  readonly #stderr: RedactedTail;
  #lastOutput: string | undefined;
  #exit: ProcessExit | undefined;

  constructor(child: ConfinedProcess, redactor: Redactor) {
    this.child = child;
    this.#stderr = new RedactedTail(redactor);
    // A broken pipe is reported as the exit that caused it.
    for (const stream of [child.stdin, child.stderr]) stream.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => this.#stderr.add(text));
    const stream = messageStream(child.stdin, child.stdout, (method, params) => {
      if (method === "session/update") this.onMessage(params);
    });
    this.#connection = client({ name: "pawl" })
      .onRequest("session/request_permission", async ({ params }) => {
        this.onMessage();
        const allowed =
          params.options.some(({ kind }) => kind === "allow_once") && (await this.permits?.(params.toolCall));
        return answer(params, allowed ? "allow_once" : "reject_once");
      })
      .connect(stream);
    void child.exited.then(async (exit) => {
      this.#exit = exit;
      // A child that it left behind may hold the pipe open.
      await delay(SETTLE_MS, undefined, { ref: false });
      this.#connection.close();
    });
  }

  get alive(): boolean {
    return !this.#exit && !this.#connection.signal.aborted;
  }

  /** Rejects with the agent's own `RequestError`, or with `AgentDied`. */
  async call<Result>(send: (agent: ClientConnection["agent"]) => Promise<Result>): Promise<Result> {
    try {
      const result = await send(this.#connection.agent);
      this.onMessage();
      return result;
    } catch (error) {
      if (error instanceof RequestError) throw error;
      await Promise.race([this.child.exited, delay(SETTLE_MS, undefined, { ref: false })]);
      throw new AgentDied(this.#describeEnd(error));
    }
  }

  async kill(): Promise<void> {
    await this.child.kill();
    this.#connection.close();
    for (const stream of [this.child.stdin, this.child.stdout, this.child.stderr]) stream.destroy();
  }

  #describeEnd(cause: unknown): string {
    const exit = this.#exit;
    const ended = exit?.signal ? `was ended by ${exit.signal}` : `exited with code ${exit?.code}`;
    const how = exit ? ended : `broke off the connection (${messageOf(cause)})`;
    this.#lastOutput ??= this.#stderr.take().split("\n").slice(-12).join("\n");
    return this.#lastOutput ? `${how}. Its last output:\n${this.#lastOutput}` : `${how}.`;
  }
}

/** Never "always", so that the engine goes on asking. */
function answer({ options }: RequestPermissionRequest, kind: "allow_once" | "reject_once"): RequestPermissionResponse {
  const option = options.find((offered) => offered.kind === kind);
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}
