import { existsSync, statSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { digestOfValue } from "../../base/digest.ts";
import { JOB_DIR } from "../../base/layout.ts";
import { createRedactor, type Redactor, secretsAmong } from "../../base/redact.ts";
import { removeFolder } from "../../sandbox/folders.ts";
import type { ConfinedProcess, Confinement, Sandbox } from "../../sandbox/sandbox.ts";
import type { Broker, Pass } from "../broker/broker.ts";
import type { Engine, EngineChoice, Furnishing } from "../engines/engine.ts";
import { allowedVariables, engineFor, launchCommand } from "../engines/engines.ts";
import type { Seat } from "../worker.ts";

export interface AcpOptions extends Pick<Confinement, "forbids" | "onRefused"> {
  engine: EngineChoice;
  sandbox: Sandbox;
  /** A folder of this run's own, in Pawl's home. */
  scratchDir: string;
  /** Package registries. */
  hosts: string[];
  /** Their settings. */
  env: Record<string, string>;
  /** The worker adds every secret that it comes to know. Left out, it keeps one of its own. */
  redactor?: Redactor;
  /** Where each job's transcript is kept, as `<job>.log`. */
  transcriptDir?: string;
}

/** What all the seats of one worker share. */
export interface Site {
  engine: Engine;
  redactor: Redactor;
  options: AcpOptions;
}

export interface Launched {
  child: ConfinedProcess;
  furnishing: Furnishing;
  home: string;
  /** The one that it was started for. An engine's login and hosts can depend on it. */
  model: string | undefined;
  pass: Pass | undefined;
}

export function siteFor(options: AcpOptions): Site {
  const redactor = options.redactor ?? createRedactor([]);
  for (const secret of secretsAmong(allowedVariables(options.engine))) redactor.add(secret);
  return { engine: engineFor(options.engine), redactor, options };
}

export function seatKey(seat: Seat): string {
  return digestOfValue([seat.directory, seat.readOnly]).slice(0, 12);
}

/** Starts an engine, confined to one seat and a new HOME that no other process has used. */
export async function launch(
  { engine, redactor, options }: Site,
  seat: Seat,
  model: string | undefined,
  broker: Broker | undefined,
): Promise<Launched> {
  const command = launchCommand(engine);
  // Until a turn opens a tab on it, a pass is good for nothing.
  const pass = broker?.issue();
  const access = pass ? engine.brokered(pass.link, model) : await engine.access(model);
  const folder = join(homesIn(options.scratchDir), seatKey(seat));
  await removeFolder(folder);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const home = await realpath(folder);
  const furnishing = await access.furnish(home, seat.directory);
  for (const secret of furnishing.secrets ?? []) redactor.add(secret);
  // Not even --allow-env hands over the key that the broker is there to keep back.
  const granted = Object.entries({ ...options.env, ...allowedVariables(options.engine) }).filter(
    ([, value]) => !broker?.holdsKey(value),
  );
  const { forbids, onRefused } = options;
  const child = await options.sandbox.spawn([...command, ...(furnishing.args ?? [])], {
    cwd: seat.directory,
    writable: [seat.readOnly ? join(seat.directory, JOB_DIR) : seat.directory, home],
    readable: [
      seat.readOnly ? seat.directory : [],
      seat.readable,
      furnishing.readable ?? [],
      engine.command.filter(isFile),
    ].flat(),
    hosts: [...new Set([broker?.address ?? [], access.hosts, options.engine.hosts, options.hosts].flat())],
    forbids: forbids && ((host) => host !== broker?.address && forbids(host)),
    onRefused,
    env: { ...Object.fromEntries(granted), ...furnishing.env, HOME: home },
  });
  void child.exited.then(() => pass?.revoke());
  return { child, furnishing, home, model, pass };
}

export async function learnLogin({ engine, redactor, options }: Site, seat: Seat, model?: string): Promise<void> {
  const home = join(homesIn(options.scratchDir), `${seatKey(seat)}-login`);
  await mkdir(home, { recursive: true, mode: 0o700 });
  const { secrets = [] } = await (await engine.access(model)).furnish(home, seat.directory);
  for (const secret of secrets) redactor.add(secret);
  await removeFolder(home);
}

/** Takes the copies of the login with it, also those left by a driver that was killed. */
export async function removeHomes(scratchDir: string): Promise<void> {
  await removeFolder(homesIn(scratchDir));
}

/** The sandbox opens a command's programs. This is for the other files that the user named, such as its settings. */
function isFile(word: string): boolean {
  return isAbsolute(word) && existsSync(word) && statSync(word).isFile();
}

function homesIn(scratchDir: string): string {
  return join(scratchDir, "engine-homes");
}
