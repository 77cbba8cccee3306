import { text } from "node:stream/consumers";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { findContainer, noContainer } from "./container.ts";
import { containerFence } from "./container-fence.ts";
import type { Fence } from "./fence.ts";
import { linuxFence } from "./linux-fence.ts";
import { type Enclosure, LocalSandbox } from "./local-sandbox.ts";
import { macosFence } from "./macos-fence.ts";
import { namespaceCure } from "./namespaces.ts";
import { noFence } from "./no-fence.ts";
import { findProgram } from "./paths.ts";
import { processTable } from "./process-table.ts";
import type { ConfinedProcess, ContainerChoice, Isolation, Sandbox } from "./sandbox.ts";
import { MARK_VARIABLE } from "./warden.ts";

export interface IsolationChoice {
  isolation: Isolation;
  container?: ContainerChoice | undefined;
}

interface Platform {
  fence: Fence;
  programs: string[];
  install: string;
  whenRefused(): string;
}

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = {
  linux: {
    fence: linuxFence,
    programs: ["bwrap", "socat", "which"],
    install:
      "Install them: `sudo apt install bubblewrap socat` (Debian, Ubuntu), `sudo dnf install bubblewrap socat which` (Fedora) or `sudo pacman -S bubblewrap socat which` (Arch).",
    whenRefused: namespaceCure,
  },
  darwin: {
    fence: macosFence,
    programs: ["sandbox-exec"],
    install: "Put /usr/bin on PATH.",
    whenRefused: () => "Start Pawl from a terminal that is not itself in a sandbox.",
  },
};

const UNCONFINED = "To run with no sandbox, add `--isolation trusted-host --allow-host-execution`.";

const ENCLOSURES: Record<Isolation, (container?: ContainerChoice) => Promise<Enclosure>> = {
  sandbox: platformEnclosure,
  container: containerEnclosure,
  "trusted-host": async () => ({ isolation: "trusted-host", fence: noFence }),
};

let provenToWork = false;
const provenContainers = new Map<string, Enclosure>();

/** No process may read a `hidden` place, but for the `readable` parts and those that its confinement opens. */
export async function openSandbox(
  options: IsolationChoice & { hidden: string[]; readable?: string[] },
): Promise<Sandbox> {
  const { isolation, container, hidden, readable = [] } = options;
  return new LocalSandbox(await ENCLOSURES[isolation](container), { hidden, readable });
}

/** Null once a process has really run behind that fence here; otherwise the cause and the cure. */
export async function sandboxProblem(options: Partial<IsolationChoice> = {}): Promise<PawlError | null> {
  try {
    await ENCLOSURES[options.isolation ?? "sandbox"](options.container);
    return null;
  } catch (error) {
    if (error instanceof PawlError) return error;
    throw error;
  }
}

async function platformEnclosure(): Promise<Enclosure> {
  const platform = PLATFORMS[process.platform];
  if (!platform) throw unavailable(`Pawl has no sandbox for ${process.platform}.`, "Use Linux, macOS or WSL 2.");
  const missing = platform.programs.filter((name) => findProgram(name) === null);
  if (missing.length > 0) throw unavailable(`The sandbox needs ${missing.join(" and ")}.`, platform.install);
  const enclosure: Enclosure = { isolation: "sandbox", fence: platform.fence };
  const refusal = provenToWork ? null : await trial(enclosure, ":", complaintOf);
  if (refusal !== null) throw unavailable(`The sandbox cannot start here: ${refusal}`, platform.whenRefused());
  provenToWork = true;
  return enclosure;
}

async function containerEnclosure(choice?: ContainerChoice): Promise<Enclosure> {
  const key = JSON.stringify([choice?.image, choice?.runtime]);
  const proven = provenContainers.get(key);
  if (proven) return proven;
  const container = await findContainer(choice);
  const enclosure: Enclosure = {
    isolation: "container",
    fence: (request) => containerFence(container, request),
    container,
  };
  const refusal = await trial(enclosure, `echo $${MARK_VARIABLE}; read line`, outOfSight);
  const cure = "Use a runtime on this machine itself: not a remote one, nor Docker Desktop.";
  if (refusal !== null) throw noContainer(`Pawl cannot work with this container: ${refusal}`, cure);
  provenContainers.set(key, enclosure);
  return enclosure;
}

/** Runs a script behind the fence, and returns what `judge` has against it. */
async function trial(
  enclosure: Enclosure,
  script: string,
  judge: (child: ConfinedProcess) => Promise<string | null>,
): Promise<string | null> {
  const sandbox = new LocalSandbox(enclosure, { hidden: [], readable: [] });
  try {
    const confinement = { cwd: "/", writable: [], readable: [], hosts: [], env: { HOME: "/", PATH: "/usr/bin:/bin" } };
    return await judge(await sandbox.spawn(["/bin/sh", "-c", script], confinement));
  } catch (error) {
    return messageOf(error);
  } finally {
    await sandbox.close();
  }
}

async function complaintOf(child: ConfinedProcess): Promise<string | null> {
  const [complaint, { code, signal }] = await Promise.all([text(child.stderr), child.exited]);
  return code === 0 ? null : complaint.trim() || `it ended with ${code ?? signal}.`;
}

/** Pawl halts and ends a container's processes as it does any others, so it must be able to find them. */
async function outOfSight(child: ConfinedProcess): Promise<string | null> {
  const { value = "no mark" } = await child.stdout[Symbol.asyncIterator]().next();
  const isSeen = processTable().some((row) => row.carries(`${MARK_VARIABLE}=${String(value).trim()}`));
  child.stdin.end("\n");
  return (await complaintOf(child)) ?? (isSeen ? null : "its processes cannot be seen from here.");
}

function unavailable(message: string, cure: string): PawlError {
  return new PawlError("sandbox-unavailable", message, `${cure} ${UNCONFINED}`);
}
