import { setTimeout as delay } from "node:timers/promises";
import { UNKNOWN_USAGE, type Usage } from "../../base/usage.ts";
import type { Engine } from "../engines/engine.ts";
import { ENGINES } from "../engines/engines.ts";
import type { Turn, TurnOutcome } from "../worker.ts";
import { AgentProcess } from "./agent-process.ts";
import { type Conversation, type Greeting, greet, type ModelWish, openConversation } from "./conversation.ts";
import { errorFailure, stopFailure } from "./failure.ts";
import type { Launched } from "./launch.ts";
import { printable, TurnObserver } from "./turn-observer.ts";

const CANCEL_GRACE_MS = 1000;

/** One engine process at its seat, and the conversation that it holds. */
export class SeatedAgent {
  readonly process: AgentProcess;
  readonly launched: Launched;
  /** Rejects if the agent could not be greeted. */
  readonly ready: Promise<Greeting>;
  readonly #engine: Engine;
  readonly #model: ModelWish;
  #conversation: Conversation | undefined;
  #prompting: Promise<unknown> | undefined;

  constructor(engine: Engine, launched: Launched, checkout: string, model: string | undefined) {
    this.#engine = engine;
    this.#model = { asked: model, usual: launched.usualModels ?? [] };
    this.launched = launched;
    this.process = new AgentProcess(launched.child);
    this.ready = greet(this.process).then(async (greeting) => {
      if (engine.readsProjectAt === "prompt")
        this.#conversation = await openConversation(this.process, checkout, this.#model);
      return greeting;
    });
    // The first turn reports it.
    this.ready.catch(() => {});
  }

  /** Rejects if the turn could not begin. `onSign` is called at each sign of life. */
  async take(turn: Turn, onSign: () => void): Promise<TurnOutcome> {
    this.process.onMessage = onSign;
    const greeting = await this.ready;
    const conversation = await this.#conversationFor(turn, greeting);
    const text = [conversation.job ? [] : turn.brief, turn.repair ?? []].flat().join("\n\n");
    const observer = new TurnObserver(conversation.id, turn.seat.directory, turn.onActivity);
    this.process.onMessage = (update) => {
      onSign();
      if (update) observer.see(update);
    };
    const costBefore = conversation.costUsd;
    const usage = (tokens?: number): Usage => ({
      tokens: this.#countsTurns(greeting) && typeof tokens === "number" && tokens > 0 ? tokens : null,
      costUsd: costSince(costBefore, observer.costUsd),
    });

    turn.signal.throwIfAborted();
    const prompting = this.process.call((acp) =>
      acp.request("session/prompt", { sessionId: conversation.id, prompt: [{ type: "text", text }] }),
    );
    this.#prompting = prompting;
    conversation.job = turn.job;
    try {
      const reply: { stopReason: string; usage?: { totalTokens?: number } | null } | null = await prompting;
      const spent = usage(reply?.usage?.totalTokens);
      return reply?.stopReason === "end_turn"
        ? { ended: "finished", usage: spent, lastWords: printable(observer.lastWords).trim() }
        : { ended: "failed", usage: spent, ...stopFailure(this.#engine, reply?.stopReason) };
    } catch (error) {
      // Requests after its last report may have cost more.
      return { ended: "failed", usage: UNKNOWN_USAGE, ...errorFailure(this.#engine, error) };
    } finally {
      conversation.costUsd = observer.costUsd;
      this.#prompting = undefined;
      this.process.onMessage = () => {};
    }
  }

  /** Gives the engine a moment to close its request to the model, which would otherwise run on and be billed. */
  async cancel(): Promise<void> {
    const [prompting, sessionId] = [this.#prompting, this.#conversation?.id];
    if (!prompting || !sessionId) return;
    const told = this.process.call((acp) => acp.notify("session/cancel", { sessionId }));
    await Promise.race([Promise.allSettled([told, prompting]), delay(CANCEL_GRACE_MS, undefined, { ref: false })]);
  }

  async #conversationFor(turn: Turn, greeting: Greeting): Promise<Conversation> {
    const held = this.#conversation;
    if (held && (!held.job || (held.job === turn.job && turn.repair))) return held;
    // Some engines keep a process for each session. If closing fails, only memory is lost.
    if (held && greeting.closesSessions) {
      this.process.call((acp) => acp.request("session/close", { sessionId: held.id })).catch(() => {});
    }
    this.#conversation = await openConversation(this.process, turn.seat.directory, this.#model);
    return this.#conversation;
  }

  /** An engine from the table counts in the same way when it is started by --engine-command. */
  #countsTurns({ name }: Greeting): boolean {
    return (ENGINES.find((row) => row.title === name) ?? this.#engine).tokensCover === "turn";
  }
}

function costSince(before: number | null, after: number | null): number | null {
  return before === null || after === null || after < before ? null : after - before;
}
