import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { messageOf } from "../../base/pawl-error.ts";
import { UNKNOWN_USAGE, type Usage } from "../../base/usage.ts";
import type { Verdict } from "../../policy/action.ts";
import type { Engine } from "../engines/engine.ts";
import type { Turn, TurnOutcome } from "../worker.ts";
import type { AgentProcess } from "./agent-process.ts";
import type { Conversation } from "./conversation.ts";
import { errorFailure, type Speaker, spokenFailure, stopFailure } from "./failure.ts";
import { actionsOf } from "./tool-actions.ts";
import type { Transcript } from "./transcript.ts";
import { TurnObserver } from "./turn-observer.ts";
import type { TurnWatch } from "./turn-watch.ts";

/** How often in one turn an agent is told of refusals and asked to go on. */
const MOST_FOLLOW_UPS = 5;
const REFUSALS_TOLD = 10;
const MAX_REASON = 500;

const UNREADABLE: Verdict = { effect: "deny", reason: "Pawl cannot tell from the request what this tool would do." };

export type Ending = Exclude<TurnOutcome, { ended: "handed-over" }>;

/** A turn, and what attends it. */
export interface Sitting {
  turn: Turn;
  watch: TurnWatch;
  transcript: Transcript;
}

/** One turn's prompts in a conversation, and the permission requests that they bring. */
export class Dialogue {
  readonly #speaker: Speaker;
  readonly #agent: AgentProcess;
  readonly #conversation: Conversation;
  readonly #sitting: Sitting;
  readonly #observer: TurnObserver;
  /** Those that the model has not been told about. */
  readonly #refusals = new Set<string>();
  readonly #tokens: (number | undefined)[] = [];
  readonly #tokensCover: Engine["tokensCover"];

  constructor(
    speaker: Speaker,
    agent: AgentProcess,
    conversation: Conversation,
    sitting: Sitting,
    tokensCover: Engine["tokensCover"],
  ) {
    const { turn, transcript } = sitting;
    this.#speaker = speaker;
    this.#agent = agent;
    this.#conversation = conversation;
    this.#sitting = sitting;
    this.#tokensCover = tokensCover;
    this.#observer = new TurnObserver(conversation.id, {
      checkout: turn.seat.directory,
      redactor: speaker.redactor,
      transcript,
      onActivity: turn.onActivity,
      onCost: () => turn.meter?.observe(this.#usage()),
    });
  }

  /** Never rejects. */
  async hold(text: string): Promise<Ending> {
    this.#agent.permits = (call) => this.#permits(call);
    this.#agent.onMessage = (update) => {
      this.#sitting.watch.onSign();
      if (update) this.#observer.see(update);
    };
    try {
      return await this.#prompt(text, MOST_FOLLOW_UPS);
    } catch (error) {
      this.#observer.words.take();
      // Requests after its last report may have cost more.
      return { ended: "failed", usage: UNKNOWN_USAGE, ...errorFailure(this.#speaker, error) };
    } finally {
      this.#conversation.costUsd = this.#observer.costUsd;
      this.#agent.permits = undefined;
      this.#agent.onMessage = () => {};
    }
  }

  async #prompt(text: string, followUpsLeft: number): Promise<Ending> {
    const { turn, watch } = this.#sitting;
    const reply: { stopReason: string; usage?: { totalTokens?: number } | null } | null = await this.#agent.call(
      (acp) => acp.request("session/prompt", { sessionId: this.#conversation.id, prompt: [{ type: "text", text }] }),
    );
    this.#tokens.push(this.#tokensOfPrompt(reply?.usage?.totalTokens));
    const usage = this.#usage();
    if (usage.tokens !== null) turn.meter?.observe(usage);
    const lastWords = this.#observer.words.take();
    // After a refusal some engines end the turn, and the others tell the model that the user said no.
    const refused = this.#refusals.size > 0;
    const stopped = reply?.stopReason === "end_turn" || (refused && reply?.stopReason === "cancelled");
    const failure = stopped
      ? spokenFailure(this.#speaker.engine, lastWords)
      : stopFailure(this.#speaker, reply?.stopReason);
    if (failure) return { ended: "failed", usage, ...failure };
    if (!refused || followUpsLeft === 0 || watch.over.aborted) return { ended: "finished", usage, lastWords };
    const refusals = [...this.#refusals];
    this.#refusals.clear();
    return this.#prompt(followUp(refusals), followUpsLeft - 1);
  }

  async #permits(asked: ToolCallUpdate): Promise<boolean> {
    const { turn, watch, transcript } = this.#sitting;
    const call = this.#observer.whole(asked);
    if (watch.over.aborted) return false;
    const { effect, reason } = await watch
      .excuse(this.#judge(call))
      .catch((error): Verdict => ({ effect: "deny", reason: `Pawl could not judge it: ${messageOf(error)}` }));
    if (watch.over.aborted) return false;
    if (effect === "allow") return true;
    const tool = this.#observer.brief(call.title ?? call.name ?? "a tool call");
    const refusal = `${tool}: ${this.#observer.brief(reason, MAX_REASON)}`;
    if (this.#refusals.size < REFUSALS_TOLD) this.#refusals.add(refusal);
    transcript.note("refused", refusal);
    turn.onActivity(`refused ${tool}`);
    return false;
  }

  async #judge(call: ToolCallUpdate): Promise<Verdict> {
    const { turn } = this.#sitting;
    const actions = this.#speaker.engine.actionsOf?.(call) ?? actionsOf(call, turn.seat.directory);
    if (!actions) return UNREADABLE;
    return turn.gate && actions.length > 0 ? turn.gate(actions) : { effect: "allow", reason: "" };
  }

  #tokensOfPrompt(stated: number | undefined): number | undefined {
    if (this.#tokensCover === "turn") return stated;
    if (this.#tokensCover !== "conversation" || typeof stated !== "number") return undefined;
    const before = this.#conversation.tokens;
    this.#conversation.tokens = stated;
    return stated - before;
  }

  #usage(): Usage {
    const [before, after] = [this.#conversation.costUsd, this.#observer.costUsd];
    const stated = this.#tokens.filter((tokens): tokens is number => typeof tokens === "number" && tokens > 0);
    const known = stated.length > 0 && stated.length === this.#tokens.length;
    return {
      tokens: known ? stated.reduce((sum, tokens) => sum + tokens) : null,
      costUsd: before === null || after === null || after < before ? null : after - before,
    };
  }
}

function followUp(refusals: string[]): string {
  return [
    "Policy refused the following. The user did not interrupt you, and still wants the job done.",
    ...refusals.map((refusal) => `- ${refusal}`),
    "Do not try to get the same effect in another way. Finish the job without it, or report that it blocks you. If the job is already done, just say so.",
  ].join("\n");
}
