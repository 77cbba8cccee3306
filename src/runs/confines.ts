import { join } from "node:path";
import { badInput } from "../base/pawl-error.ts";
import type { Action } from "../policy/action.ts";
import { refusalOf } from "../sandbox/refusal.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AcpOptions } from "../workers/acp/launch.ts";
import type { EngineChoice } from "../workers/engines/engines.ts";
import { sandboxPlaces } from "./dispositions.ts";
import { describeGrants, type Grants, jobAccess, NO_GRANTS, readGrants } from "./grants/grants.ts";
import type { Home } from "./home.ts";
import type { Journal } from "./journal.ts";
import { loadPolicy } from "./policy/load.ts";
import type { Policy } from "./policy/policy.ts";
import { enginesIn, type Setup } from "./setup.ts";

const MOST_REFUSALS_RECORDED = 20;

type Terms = Pick<Setup, "worker" | "reviewer" | "isolation" | "container" | "approve" | "policy">;

/** The policy and the user's grants, turned into what a run's sandbox and engines are given. */
export class Confines {
  readonly policy: Policy;
  readonly grants: Grants;
  readonly #home: Home;
  readonly #workspace: string;
  readonly #terms: Terms;

  constructor(home: Home, workspace: string, terms: Terms) {
    this.#home = home;
    this.#workspace = workspace;
    this.#terms = terms;
    this.policy = loadPolicy({ home: home.directory, projectText: terms.policy, surface: "run", workspace });
    this.grants = this.allows({ scope: "capabilities", subject: "grants" }) ? readGrants(home, workspace) : NO_GRANTS;
  }

  /** Nobody can be asked in the middle of a connection or a snapshot, so there `ask` means no. */
  allows(action: Action): boolean {
    return this.policy.judgeName(action).effect === "allow";
  }

  readonly forbids = (host: string): boolean => !this.allows({ scope: "network", subject: host });

  /** The files of the project that no job or test may read, if policy names any. */
  get withhold(): ((path: string) => boolean) | undefined {
    const denied = (subject: string): boolean =>
      this.policy.judgeName({ scope: "filesystem.read", subject }).effect === "deny";
    return this.policy.restricts("filesystem.read") ? denied : undefined;
  }

  get granted(): string[] {
    return describeGrants(this.grants);
  }

  require(action: Action): void {
    const { effect, reason } = this.policy.judgeName(action);
    if (this.policy.broken) throw this.policy.broken;
    if (effect !== "allow")
      throw badInput(
        "policy-denies",
        reason,
        "Choose otherwise, or change that rule. `pawl policy` shows all of them.",
      );
  }

  /** Refuses a run whose engines, fence or unattended approvals the policy does not allow. */
  requireAllowed(approve: string[] = []): void {
    const { isolation, worker } = this.#terms;
    const engines = enginesIn(this.#terms);
    this.require({ scope: "isolation", subject: isolation });
    // An attached agent works with no fence at all.
    if (worker.kind === "attached") this.require({ scope: "isolation", subject: "trusted-host" });
    for (const subject of [...engines.map(({ name }) => name), ...(worker.kind === "attached" ? ["attached"] : [])])
      this.require({ scope: "engines", subject });
    if (engines.some(({ broker, command }) => !broker && !command))
      this.require({ scope: "capabilities", subject: "native-login" });
    if (approve.length + this.#terms.approve.length > 0)
      this.require({ scope: "capabilities", subject: "unattended-approval" });
  }

  async open(): Promise<Sandbox> {
    const { openSandbox } = await import("../sandbox/open.ts");
    const { isolation, container } = this.#terms;
    const { hidden, readable } = sandboxPlaces(this.#home, this.#workspace);
    return openSandbox({ isolation, container, readable, hidden: [...hidden, ...this.policy.hiddenPaths()] });
  }

  forEngine(engine: EngineChoice, registries: string[]): Pick<AcpOptions, "engine" | "hosts" | "forbids"> {
    return {
      engine: withAdapters(engine, this.#home),
      hosts: [...registries, ...jobAccess(this.grants).hosts],
      forbids: this.forbids,
    };
  }

  /** Puts each host that a job was refused on record, once, with the way to grant it. */
  refusalRecorder(journal: Journal): (host: string) => void {
    const seen = new Set<string>();
    return (host) => {
      if (seen.has(host) || seen.add(host).size > MOST_REFUSALS_RECORDED) return;
      const { effect, reason } = this.policy.judgeName({ scope: "network", subject: host });
      const way = effect === "allow" ? refusalOf(host, false).fix : reason;
      journal.record({ type: "action.denied", action: `network ${host}`, reason: way });
    };
  }
}

/** Not stored with the run, so that a home can be moved. */
export function withAdapters(engine: EngineChoice, home: Home): EngineChoice {
  return { ...engine, adapters: join(home.directory, "adapters") };
}
