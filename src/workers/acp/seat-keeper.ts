import { UNKNOWN_USAGE } from "../../base/usage.ts";
import type { Engine } from "../engines/engine.ts";
import type { Seat, Turn, TurnOutcome } from "../worker.ts";
import { errorFailure } from "./failure.ts";
import { type AcpOptions, launch } from "./launch.ts";
import { SeatedAgent } from "./seated-agent.ts";
import { ABORTED, watchTurn } from "./turn-watch.ts";

/** A driver that is killed in mid-turn must not take the only valid refresh token with it. */
const SAVE_LOGIN_EVERY_MS = 2000;

/** Keeps an engine at one seat: running during a turn, paused between turns, and replaced when it is lost. */
export class SeatKeeper {
  readonly #engine: Engine;
  readonly #seat: Seat;
  readonly #options: AcpOptions;
  #agent: SeatedAgent | undefined;
  #inTurn = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine, seat: Seat, options: AcpOptions) {
    this.#engine = engine;
    this.#seat = seat;
    this.#options = options;
  }

  async prepare(): Promise<void> {
    const agent = await this.#inOrder(() => this.#liveAgent());
    const ready = await agent.ready.catch(() => undefined);
    await this.#inOrder(async () => {
      if (this.#inTurn || this.#agent !== agent) return;
      await (ready ? agent.process.child.pause() : this.#dismiss());
    });
  }

  async work(turn: Turn): Promise<TurnOutcome> {
    this.#inTurn = true;
    const watch = watchTurn(turn, this.#engine.title);
    const saving = setInterval(() => this.#saveLoginEarly(), SAVE_LOGIN_EVERY_MS);
    try {
      const agent = await this.#inOrder(() => this.#wake());
      const ending = await Promise.race([agent.take(turn, watch.onSign), watch.interrupted]);
      if ("ended" in ending) {
        await this.#inOrder(() => (agent.process.alive ? this.#rest(agent) : this.#dismiss()));
        return ending;
      }
      await agent.cancel();
      await this.close();
      return { ended: "failed", usage: UNKNOWN_USAGE, ...ending };
    } catch (error) {
      await this.close().catch(() => {});
      const failure = turn.signal.aborted ? ABORTED : errorFailure(this.#engine, error);
      return { ended: "failed", usage: UNKNOWN_USAGE, ...failure };
    } finally {
      watch.end();
      clearInterval(saving);
      this.#inTurn = false;
    }
  }

  close(): Promise<void> {
    return this.#inOrder(() => this.#dismiss());
  }

  /** Starting, pausing and killing never overlap. None of them waits for the agent to speak. */
  #inOrder<Result>(step: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #liveAgent(): Promise<SeatedAgent> {
    if (this.#agent?.process.alive) return this.#agent;
    await this.#dismiss();
    const launched = await launch(this.#engine, this.#seat, this.#options);
    this.#agent = new SeatedAgent(this.#engine, launched, this.#seat.directory, this.#options.engine.model);
    return this.#agent;
  }

  async #wake(): Promise<SeatedAgent> {
    const agent = await this.#liveAgent();
    agent.launched.renewLogin?.();
    await agent.process.child.resume();
    return agent;
  }

  async #rest(agent: SeatedAgent): Promise<void> {
    await agent.process.child.pause();
    agent.launched.saveLogin?.();
  }

  async #dismiss(): Promise<void> {
    const agent = this.#agent;
    this.#agent = undefined;
    await agent?.process.kill();
    agent?.launched.saveLogin?.();
  }

  #saveLoginEarly(): void {
    try {
      this.#agent?.launched.saveLogin?.();
    } catch {
      // It is tried again, and reported, when the turn ends.
    }
  }
}
