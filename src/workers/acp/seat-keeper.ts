import type { Broker } from "../broker/broker.ts";
import type { Seat, Turn } from "../worker.ts";
import { launch, type Site } from "./launch.ts";
import { SeatedAgent } from "./seated-agent.ts";

/** Keeps an engine at one seat: running during a turn, paused between turns, and replaced when it is lost. */
export class SeatKeeper {
  readonly #site: Site;
  readonly #seat: Seat;
  #agent: SeatedAgent | undefined;
  #inTurn = false;
  #closed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(site: Site, seat: Seat) {
    this.#site = site;
    this.#seat = seat;
  }

  /** An engine that is already there stays, whatever its model: it may hold a job. */
  async prepare(model: string | undefined, broker: Broker | undefined): Promise<void> {
    const agent = await this.#inOrder(() => this.#liveAgent(model, broker));
    const ready = await agent.ready.catch(() => undefined);
    await this.#inOrder(async () => {
      if (this.#inTurn || this.#agent !== agent) return;
      await (ready ? agent.process.child.pause() : this.#dismiss());
    });
  }

  /** Gives a running engine for the turn. `rest` or `dismiss` must follow. */
  wake(turn: Turn | undefined, broker: Broker | undefined): Promise<SeatedAgent> {
    const model = turn?.model ?? this.#site.options.engine.model;
    return this.#inOrder(async () => {
      const held = this.#agent;
      if (held && (held.launched.model !== model || (turn && held.hasStragglersFor(turn)))) await this.#dismiss();
      const agent = await this.#liveAgent(model, broker);
      this.#inTurn = true;
      await this.#tendLogin(agent, "renewLogin");
      await agent.process.child.resume();
      return agent;
    });
  }

  rest(): Promise<void> {
    return this.#inOrder(async () => {
      const agent = this.#agent;
      if (!agent?.process.alive) return this.#dismiss();
      this.#inTurn = false;
      await agent.process.child.pause();
      await this.#tendLogin(agent, "saveLogin");
    });
  }

  dismiss(): Promise<void> {
    return this.#inOrder(() => this.#dismiss());
  }

  saveLogin(): Promise<void> {
    return this.#inOrder(async () => this.#agent && this.#tendLogin(this.#agent, "saveLogin"));
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.dismiss();
  }

  /** Starting, pausing and killing never overlap. None of them waits for the agent to speak. */
  #inOrder<Result>(step: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #liveAgent(model: string | undefined, broker: Broker | undefined): Promise<SeatedAgent> {
    if (this.#closed) throw new Error("The worker is closed.");
    if (this.#agent?.process.alive) return this.#agent;
    await this.#dismiss();
    const launched = await launch(this.#site, this.#seat, model, broker);
    this.#agent = new SeatedAgent(this.#site, launched, this.#seat.directory);
    return this.#agent;
  }

  async #dismiss(): Promise<void> {
    const agent = this.#agent;
    this.#agent = undefined;
    this.#inTurn = false;
    if (!agent) return;
    await agent.process.kill();
    await this.#tendLogin(agent, "saveLogin");
  }

  /** Either step can bring new tokens to light. */
  async #tendLogin({ launched: { furnishing } }: SeatedAgent, step: "saveLogin" | "renewLogin"): Promise<void> {
    await furnishing[step]?.();
    for (const secret of furnishing.secrets ?? []) this.#site.redactor.add(secret);
  }
}
