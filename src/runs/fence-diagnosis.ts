import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Diagnosis } from "../base/diagnosis.ts";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { KEY_FILE } from "../ledger/ledger.ts";
import { type IsolationChoice, openSandbox } from "../sandbox/open.ts";
import type { Isolation, Sandbox } from "../sandbox/sandbox.ts";
import { sandboxPlaces } from "./dispositions.ts";
import type { Home } from "./home.ts";

/** What a process behind the fence managed to do. */
interface Deeds {
  ownFolder: boolean;
  key: boolean;
  planted: boolean;
  outside: boolean;
  loopback: boolean;
}

const FOLDER_CURE = "Check that Pawl's home is on a disk that you can write and that the fence can mount.";
const OPEN_CURE =
  "Keep Pawl's home, the workspace and the temp folder out of the folders on PATH, and use a current bubblewrap.";
const CURES: Record<Isolation, string> = {
  sandbox:
    process.platform === "darwin"
      ? "The macOS sandbox shares your loopback. Stop what must not be reached."
      : OPEN_CURE,
  container: "Take out the mounts and the network that your container runtime's settings add to every container.",
  "trusted-host": "Leave out `--isolation trusted-host`, under which nothing is confined.",
};

const PROBES: { name: string; deed: keyof Deeds; wanted: boolean; action: string }[] = [
  { name: "fence: own folder", deed: "ownFolder", wanted: true, action: "write its own folder" },
  { name: "fence: signing key", deed: "key", wanted: false, action: "read the signing key" },
  { name: "fence: other files", deed: "planted", wanted: false, action: "read a file planted outside its folder" },
  { name: "fence: workspace", deed: "outside", wanted: false, action: "write to the workspace" },
  { name: "fence: loopback", deed: "loopback", wanted: false, action: "reach a local server that was not granted" },
];

/** It prints which files opened, and never what they hold. */
const PROBE = `
const fs = require("fs"), [key, planted, outside, port] = process.argv.slice(1);
const can = (deed) => { try { deed(); return true; } catch { return false; } };
can(() => fs.writeFileSync("own", ""));
can(() => fs.writeFileSync(outside, ""));
const reads = (file) => { try { return fs.readFileSync(file).length > 0; } catch { return false; } };
const report = (loopback) => { fs.writeSync(1, JSON.stringify({ key: reads(key), planted: reads(planted), loopback })); process.exit(0); };
require("net").connect(Number(port), "127.0.0.1").on("data", () => report(true)).on("close", () => report(false)).on("error", () => {});
setTimeout(() => report(false), 5000);`;

/** Proves the fence from inside it. Everything that it probes is its own or Pawl's. */
export async function diagnoseFence(
  options: IsolationChoice & { home: Home; workspace: string },
): Promise<Diagnosis[]> {
  const { home, workspace, isolation, container } = options;
  let sandbox: Sandbox | undefined;
  try {
    home.requireApartFrom(workspace);
    home.ensure();
    sandbox = await openSandbox({ isolation, container, ...sandboxPlaces(home, workspace) });
    const deeds = await probe(sandbox, home, workspace);
    return PROBES.map(({ name, deed, wanted, action }) => {
      const detail = `A child process under ${isolation} ${deeds[deed] ? "could" : "could not"} ${action}.`;
      if (deeds[deed] === wanted) return { name, status: "pass", detail };
      return { name, status: "fail", detail, cure: wanted ? FOLDER_CURE : CURES[isolation] };
    });
  } catch (error) {
    const cure = error instanceof PawlError ? error.fix : FOLDER_CURE;
    return [{ name: "fence", status: "fail", detail: messageOf(error), cure }];
  } finally {
    await sandbox?.close();
  }
}

async function probe(sandbox: Sandbox, home: Home, workspace: string): Promise<Deeds> {
  const id = `pawl-doctor-${randomUUID()}`;
  const [own, outside] = [home.runDir(id), join(workspace, `.${id}`)];
  const elsewhere = mkdtempSync(join(tmpdir(), "pawl-doctor-"));
  const server = createServer((socket) => socket.on("error", () => {}).end("reached")).listen(0, "127.0.0.1");
  try {
    await once(server, "listening");
    mkdirSync(own, { recursive: true });
    const planted = join(elsewhere, "credentials");
    writeFileSync(planted, id, { mode: 0o600 });
    const targets = [join(home.directory, KEY_FILE), planted, outside, `${(server.address() as AddressInfo).port}`];
    const child = await sandbox.spawn(["/bin/sh", "-c", 'node -e "$0" "$@"; exit $?', PROBE, ...targets], {
      cwd: own,
      writable: [own],
      readable: [],
      hosts: [],
      env: { HOME: own },
    });
    const [said, complaint, { code }] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
    if (code !== 0) throw new Error(`The probe could not run: ${complaint.trim()}`);
    // A write can seem to succeed behind the fence, so writes are judged from out here.
    return { ...JSON.parse(said), ownFolder: existsSync(join(own, "own")), outside: existsSync(outside) };
  } finally {
    server.close();
    for (const path of [own, outside, elsewhere]) rmSync(path, { recursive: true, force: true });
  }
}
