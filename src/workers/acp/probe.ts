import { mkdir, mkdtemp, realpath } from "node:fs/promises";
import { join } from "node:path";
import { PawlError } from "../../base/pawl-error.ts";
import { secretsAmong } from "../../base/redact.ts";
import { removeFolder } from "../../sandbox/folders.ts";
import { type Broker, startBroker } from "../broker/broker.ts";
import { resolveBroker } from "../broker/resolve.ts";
import { diagnoseSecret, UNREADABLE_SECRET } from "../broker/secret.ts";
import type { Failure } from "../worker.ts";
import { errorFailure } from "./failure.ts";
import { type AcpOptions, type Site, siteFor } from "./launch.ts";
import { SeatKeeper } from "./seat-keeper.ts";
import { watchTurn } from "./turn-watch.ts";

const PATIENCE_MS = 60_000;

/** Starts the engine as a job would, in an empty folder, and opens a conversation. No model is called. */
export async function probeEngine(options: AcpOptions): Promise<{ models: string[] }> {
  const site = siteFor(options);
  const broker = await idleBroker(site);
  // The key was left unread, so any granted secret could be it.
  const isPlain = (name: string): boolean => secretsAmong({ [name]: process.env[name] ?? "" }).length === 0;
  const engine = broker ? { ...options.engine, env: options.engine.env.filter(isPlain) } : options.engine;
  await mkdir(options.scratchDir, { recursive: true, mode: 0o700 });
  const scratchDir = await realpath(await mkdtemp(join(options.scratchDir, "probe-")));
  const seat = { directory: join(scratchDir, "checkout"), readOnly: false, readable: [] };
  const keeper = new SeatKeeper({ ...site, options: { ...options, engine, scratchDir } }, seat);
  const watch = watchTurn({ idleMs: PATIENCE_MS, signal: new AbortController().signal }, site.engine.title);
  try {
    await mkdir(seat.directory);
    const agent = await keeper.wake(undefined, broker);
    const found = await Promise.race([agent.models(), watch.interrupted]);
    if (Array.isArray(found)) return { models: found };
    throw refusal(site, found);
  } catch (error) {
    throw error instanceof PawlError ? error : refusal(site, errorFailure(site, error));
  } finally {
    watch.end();
    broker?.close();
    await keeper.close().finally(() => removeFolder(scratchDir));
  }
}

/** With no turn it forwards nothing, so no vault is unlocked for it. */
async function idleBroker({ engine, options, redactor }: Site): Promise<Broker | undefined> {
  if (!options.engine.broker) return undefined;
  const choice = resolveBroker(options.engine.broker, engine.apis);
  const { status, detail, cure = "" } = await diagnoseSecret(choice.key);
  if (status === "fail") throw new PawlError(UNREADABLE_SECRET, detail, cure);
  return startBroker(choice, "", redactor);
}

function refusal({ engine }: Site, { cause, message }: Failure): PawlError {
  if (cause === "login") return new PawlError("engine-login", message.replace(engine.logIn, "").trim(), engine.logIn);
  return new PawlError("engine-failed", message, `Check that ${engine.title} starts by itself. ${engine.install}`);
}
