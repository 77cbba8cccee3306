import { join } from "node:path";
import { createRedactor } from "../base/redact.ts";
import type { JobKind } from "../flow/events.ts";
import { isAttached, type Job, seatOf } from "../flow/state.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AcpOptions } from "../workers/acp/launch.ts";
import { attachedWorker } from "../workers/attached.ts";
import type { EngineChoice } from "../workers/engines/engines.ts";
import { createReplayWorker } from "../workers/replay.ts";
import type { Seat, Worker } from "../workers/worker.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { SourceStore } from "../workspace/store.ts";
import { bundled } from "./bundled.ts";
import { Confines } from "./confines.ts";
import type { Journal } from "./journal.ts";
import { ensureOpenFolder, openPath } from "./open-folder.ts";
import type { Project, Prover } from "./proof/prover.ts";
import { type Setup, setupOf, type WorkerChoice, workerFor } from "./setup.ts";
import { openStore } from "./store.ts";

export interface DriveOptions {
  /** Stops the driver. Jobs under way are set aside, and the run can be resumed. */
  signal?: AbortSignal;
  onActivity?: (text: string) => void;
  /** Kinds of decision that pass without a person this time, beside those named at the start. */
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
  readonly redactor = createRedactor([]);
  readonly confines: Confines;
  readonly #replayPauseMs: number;
  readonly #checkouts = new Map<string, Checkout>();
  readonly #workers = new Map<string, Promise<Worker>>();
  /** What each checkout is busy with, so that no two things are done to it at once. */
  readonly #uses = new Map<string, Promise<unknown>>();
  #store?: Promise<SourceStore>;
  #sandbox?: Promise<Sandbox>;
  #prover?: Promise<Prover>;
  #listing?: { tree: string; files: Promise<string[]> };

  constructor(journal: Journal, signal: AbortSignal, options: DriveOptions) {
    this.journal = journal;
    this.setup = setupOf(journal);
    this.confines = new Confines(journal.home, journal.workspace, this.setup);
    this.signal = signal;
    this.onActivity = options.onActivity ?? (() => undefined);
    this.#replayPauseMs = options.replayPauseMs ?? 0;
  }

  store(): Promise<SourceStore> {
    this.#store ??= openStore(this.journal, this.setup.shelf);
    return this.#store;
  }

  sandbox(): Promise<Sandbox> {
    this.#sandbox ??= this.confines.open();
    return this.#sandbox;
  }

  prover(): Promise<Prover> {
    const { home, id, workspace } = this.journal;
    const { grants, forbids } = this.confines;
    const places = { workspace, cacheDir: home.cacheDir(workspace), scratchDir: join(home.runDir(id), "proof") };
    this.#prover ??= Promise.all([import("./proof/prover.ts"), this.sandbox()]).then(
      ([{ Prover }, sandbox]) => new Prover({ sandbox, grants, forbids, redactor: this.redactor, ...places }),
    );
    return this.#prover;
  }

  worker(kind: JobKind): Promise<Worker> {
    const name = kind === "review" && this.setup.reviewer ? "reviewer" : "author";
    const worker = this.#workers.get(name) ?? this.#createWorker(workerFor(this.setup, kind), name);
    this.#workers.set(name, worker);
    return worker;
  }

  async checkout(name: string, inWorkspace = false): Promise<Checkout> {
    const store = await this.store();
    if (inWorkspace) ensureOpenFolder(this.journal);
    const checkout =
      this.#checkouts.get(name) ?? store.checkout(name, inWorkspace ? openPath(this.journal, name) : undefined);
    this.#checkouts.set(name, checkout);
    return checkout;
  }

  checkoutOf(job: Pick<Job, "kind" | "slot">): Promise<Checkout> {
    return this.checkout(seatOf(job), isAttached(this.journal.state, job.kind));
  }

  async seat(job: Pick<Job, "kind" | "slot">): Promise<Seat> {
    const { directory, readable } = await this.checkoutOf(job);
    return { directory, readable, readOnly: job.kind !== "author" };
  }

  /** Runs after whatever else was asked of the checkout of this name. */
  inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const done = (this.#uses.get(name) ?? Promise.resolve()).then(work);
    this.#uses.set(
      name,
      done.catch(() => undefined),
    );
    return done;
  }

  /** A large checkout takes a second to fill the first time, which can pass while an agent works. */
  fillAhead(name: string, tree: string): void {
    if (this.#uses.has(name)) return;
    const fill = async (): Promise<void> => {
      const checkout = await this.checkout(name);
      if (!checkout.isFilled) await checkout.reset(tree);
    };
    // Its real use meets any fault again, and reports it.
    this.inTurn(name, fill).catch(() => undefined);
  }

  async project(checkout: Checkout, tree: string): Promise<Project> {
    if (this.#listing?.tree !== tree) this.#listing = { tree, files: this.store().then((store) => store.files(tree)) };
    return { directory: checkout.directory, files: await this.#listing.files };
  }

  /** Ends the engines and whatever else still runs. A piece that failed to open has already said so. */
  async close(): Promise<void> {
    await Promise.all(this.#uses.values());
    for (const piece of [...this.#workers.values(), this.#sandbox])
      await (await piece?.catch(() => undefined))?.close();
    this.#workers.clear();
    this.#sandbox = this.#prover = undefined;
  }

  async #createWorker(choice: WorkerChoice, name: string): Promise<Worker> {
    if (choice.kind === "attached") return attachedWorker;
    if (choice.kind === "replay") return createReplayWorker(bundled(choice.recording), this.#replayPauseMs);
    const [{ createAcpWorker }, options] = await Promise.all([
      import("../workers/acp/acp-worker.ts"),
      this.#acpOptions(choice.engine, name),
    ]);
    return createAcpWorker(options);
  }

  async #acpOptions(engine: EngineChoice, name: string): Promise<AcpOptions> {
    const { journal, redactor, confines } = this;
    const [sandbox, { hosts, env }] = await Promise.all([
      this.sandbox(),
      this.prover().then((prover) => prover.registries()),
    ]);
    const runDir = journal.home.runDir(journal.id);
    return {
      ...confines.forEngine(engine, hosts),
      sandbox,
      env,
      redactor,
      scratchDir: join(runDir, "engine", name),
      transcriptDir: join(runDir, "transcripts"),
      onRefused: confines.refusalRecorder(journal),
    };
  }
}
