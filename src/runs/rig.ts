import { join } from "node:path";
import type { JobKind } from "../flow/events.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { attachedWorker } from "../workers/attached.ts";
import { createReplayWorker } from "../workers/replay.ts";
import type { Seat, Worker } from "../workers/worker.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { SourceStore } from "../workspace/store.ts";
import { bundled } from "./bundled.ts";
import { sandboxPlaces } from "./dispositions.ts";
import type { Journal } from "./journal.ts";
import { ensureOpenFolder, openPath } from "./open-folder.ts";
import type { Project, Prover } from "./proof/prover.ts";
import { type Setup, setupOf } from "./setup.ts";
import { storeOf } from "./store.ts";

export interface DriveOptions {
  /** Stops the driver. The job under way is given up, and the run can be resumed. */
  signal?: AbortSignal;
  onActivity?: (text: string) => void;
  /** Checkpoints that pass without a person this time, beside those named at the start. */
  approve?: string[];
  /** How long each replayed turn takes, so that a person can follow it. */
  replayPauseMs?: number;
}

/** What a driver works with. Each piece is made when first needed, and all are let go when the run stops. */
export class Rig {
  readonly journal: Journal;
  readonly setup: Setup;
  readonly signal: AbortSignal;
  readonly onActivity: (text: string) => void;
  readonly #replayPauseMs: number;
  readonly #checkouts = new Map<string, Checkout>();
  #store?: Promise<SourceStore>;
  #sandbox?: Promise<Sandbox>;
  #prover?: Promise<Prover>;
  #worker?: Promise<Worker>;
  #listing?: { tree: string; files: string[] };

  constructor(journal: Journal, signal: AbortSignal, options: DriveOptions) {
    this.journal = journal;
    this.setup = setupOf(journal);
    this.signal = signal;
    this.onActivity = options.onActivity ?? (() => undefined);
    this.#replayPauseMs = options.replayPauseMs ?? 0;
  }

  get isAttached(): boolean {
    return this.setup.worker.kind === "attached";
  }

  store(): Promise<SourceStore> {
    this.#store ??= storeOf(this.journal);
    return this.#store;
  }

  prover(): Promise<Prover> {
    const { home, id, workspace } = this.journal;
    const places = {
      cacheDir: home.cacheDir(workspace),
      scratchDir: join(home.runDir(id), "proof"),
    };
    this.#prover ??= Promise.all([import("./proof/prover.ts"), this.#openSandbox()]).then(
      ([{ Prover }, sandbox]) => new Prover({ sandbox, ...places }),
    );
    return this.#prover;
  }

  worker(): Promise<Worker> {
    this.#worker ??= this.#createWorker();
    return this.#worker;
  }

  async checkout(name: JobKind | "check"): Promise<Checkout> {
    const store = await this.store();
    const inWorkspace = this.isAttached && name !== "check";
    if (inWorkspace) ensureOpenFolder(this.journal);
    const checkout =
      this.#checkouts.get(name) ?? store.checkout(name, inWorkspace ? openPath(this.journal, name) : undefined);
    this.#checkouts.set(name, checkout);
    return checkout;
  }

  async seat(kind: JobKind): Promise<Seat> {
    const { directory, readable } = await this.checkout(kind);
    return { directory, readable, readOnly: kind === "review" };
  }

  async project(checkout: Checkout, tree: string): Promise<Project> {
    if (this.#listing?.tree !== tree) {
      const entries = await (await this.store()).list(tree);
      this.#listing = { tree, files: entries.map(({ path }) => path) };
    }
    return { directory: checkout.directory, files: this.#listing.files };
  }

  /** Ends the engines and whatever else still runs. A piece that failed to open has already said so. */
  async close(): Promise<void> {
    for (const piece of [this.#worker, this.#sandbox]) await (await piece?.catch(() => undefined))?.close();
    this.#worker = this.#sandbox = this.#prover = undefined;
  }

  #openSandbox(): Promise<Sandbox> {
    const { home, workspace } = this.journal;
    const { isolation, container } = this.setup;
    const options = { isolation, container, ...sandboxPlaces(home, workspace) };
    this.#sandbox ??= import("../sandbox/open.ts").then(({ openSandbox }) => openSandbox(options));
    return this.#sandbox;
  }

  async #createWorker(): Promise<Worker> {
    const choice = this.setup.worker;
    if (choice.kind === "attached") return attachedWorker;
    if (choice.kind === "replay") return createReplayWorker(bundled("demo", "recording"), this.#replayPauseMs);
    const [{ createAcpWorker }, sandbox, prover] = await Promise.all([
      import("../workers/acp/acp-worker.ts"),
      this.#openSandbox(),
      this.prover(),
    ]);
    const scratchDir = join(this.journal.home.runDir(this.journal.id), "engine");
    return createAcpWorker({ engine: choice.engine, sandbox, scratchDir, ...(await prover.registries()) });
  }
}
