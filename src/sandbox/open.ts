import { text } from "node:stream/consumers";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import type { Fence } from "./fence.ts";
import { linuxFence } from "./linux-fence.ts";
import { LocalSandbox } from "./local-sandbox.ts";
import { macosFence } from "./macos-fence.ts";
import { findProgram } from "./paths.ts";
import type { Isolation, Sandbox } from "./sandbox.ts";

interface Platform {
  fence: Fence;
  programs: string[];
  install: string;
  whenRefused: string;
}

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = {
  linux: {
    fence: linuxFence,
    programs: ["bwrap", "socat", "which"],
    install:
      "Install them: `sudo apt install bubblewrap socat` (Debian, Ubuntu), `sudo dnf install bubblewrap socat which` (Fedora) or `sudo pacman -S bubblewrap socat which` (Arch).",
    whenRefused:
      "Bubblewrap needs user namespaces. On Ubuntu 23.10 and later, give bwrap an AppArmor profile that allows `userns`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. A container must be started with leave to create them.",
  },
  darwin: {
    fence: macosFence,
    programs: ["sandbox-exec"],
    install: "Put /usr/bin on PATH.",
    whenRefused: "Start Pawl from a terminal that is not itself in a sandbox.",
  },
};

const UNCONFINED = "To run with no sandbox, add `--isolation trusted-host --allow-host-execution`.";

let provenToWork = false;

/** `hidden` names the places that no process may read unless its confinement opens a part of them. */
export async function openSandbox(options: { isolation: Isolation; hidden: string[] }): Promise<Sandbox> {
  if (options.isolation === "trusted-host") return new LocalSandbox(options.isolation, null, options.hidden);
  const problem = await sandboxProblem();
  const platform = PLATFORMS[process.platform];
  if (problem !== null || platform === undefined) throw problem;
  return new LocalSandbox(options.isolation, platform.fence, options.hidden);
}

/** Null once a process has really run in a sandbox here; otherwise the cause and the cure. */
export async function sandboxProblem(): Promise<PawlError | null> {
  const platform = PLATFORMS[process.platform];
  if (platform === undefined) {
    return unavailable(`Pawl has no sandbox for ${process.platform}.`, "Use Linux, macOS or WSL 2.");
  }
  const missing = platform.programs.filter((name) => findProgram(name) === null);
  if (missing.length > 0) return unavailable(`The sandbox needs ${missing.join(" and ")}.`, platform.install);
  const refusal = provenToWork ? null : await trial(platform.fence);
  provenToWork = refusal === null;
  return refusal === null ? null : unavailable(`The sandbox cannot start here: ${refusal}`, platform.whenRefused);
}

async function trial(fence: Fence): Promise<string | null> {
  const sandbox = new LocalSandbox("sandbox", fence, []);
  try {
    const env = { HOME: "/", PATH: "/usr/bin:/bin" };
    const child = await sandbox.spawn(["/bin/sh", "-c", ":"], { cwd: "/", writable: [], readable: [], hosts: [], env });
    const [complaint, { code, signal }] = await Promise.all([text(child.stderr), child.exited]);
    return code === 0 ? null : complaint.trim() || `it ended with ${code ?? signal}.`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await sandbox.close();
  }
}

function unavailable(message: string, cure: string): PawlError {
  return new PawlError("sandbox-unavailable", message, `${cure} ${UNCONFINED}`);
}
