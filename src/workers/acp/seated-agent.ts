import { setTimeout as delay } from "node:timers/promises";
import type { Engine } from "../engines/engine.ts";
import { ENGINES } from "../engines/engines.ts";
import { refuseObeyedSettings } from "../engines/project-settings.ts";
import type { Turn } from "../worker.ts";
import { AgentProcess } from "./agent-process.ts";
import { type Conversation, type Greeting, greet, openConversation } from "./conversation.ts";
import { Dialogue, type Ending, type Sitting } from "./dialogue.ts";
import type { Launched, Site } from "./launch.ts";
import { processesIn } from "./stragglers.ts";

const CANCEL_GRACE_MS = 1000;

/** One engine process at its seat, and the conversation that it holds. */
export class SeatedAgent {
  readonly process: AgentProcess;
  readonly launched: Launched;
  /** Rejects if the agent could not be greeted. */
  readonly ready: Promise<Greeting>;
  readonly #site: Site;
  readonly #checkout: string;
  #conversation: Conversation | undefined;
  #talking: Promise<unknown> | undefined;
  /** Those that were there before the job that it holds began. */
  #ownProcesses: number[] | undefined;

  constructor(site: Site, launched: Launched, checkout: string) {
    this.#site = site;
    this.#checkout = checkout;
    this.launched = launched;
    this.process = new AgentProcess(launched.child, site.redactor);
    this.ready = greet(this.process).then(async (greeting) => {
      if (site.engine.readsProjectAt === "prompt") this.#conversation = await this.#open();
      return greeting;
    });
    // The first turn reports it.
    this.ready.catch(() => {});
  }

  /** Rejects if the turn could not begin. */
  async take(sitting: Sitting): Promise<Ending> {
    const { turn, watch } = sitting;
    this.process.onMessage = watch.onSign;
    const greeting = await this.ready;
    const conversation = await this.#conversationFor(turn, greeting);
    watch.over.throwIfAborted();
    const text = [conversation.job ? [] : turn.brief, turn.repair ?? []].flat().join("\n\n");
    if (!conversation.job) this.#ownProcesses = processesIn(this.launched.home);
    conversation.job = turn.job;
    const talking = new Dialogue(this.#site, this.process, conversation, sitting, this.#tokensCover(greeting)).hold(
      text,
    );
    this.#talking = talking;
    return talking.finally(() => {
      this.#talking = undefined;
    });
  }

  async models(): Promise<string[]> {
    await this.ready;
    this.#conversation ??= await this.#open();
    return this.#conversation.models;
  }

  /** Whether an earlier job left something running that would go on in this turn. */
  hasStragglersFor(turn: Turn): boolean {
    const own = this.#ownProcesses;
    return (
      own !== undefined && !this.#continues(turn) && processesIn(this.launched.home).some((pid) => !own.includes(pid))
    );
  }

  /**
   * Gives the engine a moment to close its request to the model, which would otherwise run on and be billed.
   * True if it did, and so could take another prompt.
   */
  async cancel(): Promise<boolean> {
    const [talking, sessionId] = [this.#talking, this.#conversation?.id];
    if (!talking || !sessionId) return false;
    const told = this.process.call((acp) => acp.notify("session/cancel", { sessionId }));
    const heeded = Promise.allSettled([told, talking]).then(() => true);
    return Promise.race([heeded, delay(CANCEL_GRACE_MS, false, { ref: false })]);
  }

  #continues(turn: Turn): boolean {
    return this.#conversation?.job === turn.job && Boolean(turn.repair);
  }

  async #conversationFor(turn: Turn, greeting: Greeting): Promise<Conversation> {
    const held = this.#conversation;
    if (held && (!held.job || this.#continues(turn))) return held;
    // Some engines keep a process for each session. If closing fails, only memory is lost.
    if (held && greeting.closesSessions) {
      this.process.call((acp) => acp.request("session/close", { sessionId: held.id })).catch(() => {});
    }
    this.#conversation = await this.#open();
    return this.#conversation;
  }

  #open(): Promise<Conversation> {
    const { engine, options } = this.#site;
    refuseObeyedSettings(engine, this.#checkout);
    const { model, furnishing } = this.launched;
    const wish = { asked: model, usual: furnishing.usualModels ?? [], toldAtStart: !options.engine.command?.length };
    return openConversation(this.process, this.#checkout, wish, engine.session);
  }

  /** The broker's count is the only one where there is one. An engine from the table counts alike under --engine-command. */
  #tokensCover({ name }: Greeting): Engine["tokensCover"] {
    const { tokensCover } = ENGINES.find((row) => row.title === name) ?? this.#site.engine;
    return this.launched.pass ? "nothing" : tokensCover;
  }
}
