import { readFile, realpath } from "node:fs/promises";
import { PawlError } from "../../../base/pawl-error.ts";
import { textOf } from "../../../base/text.ts";
import { findProgram } from "../../../sandbox/paths.ts";
import { replaceFile } from "./private-file.ts";
import { isTable, type Table } from "./tokens.ts";

/** `security -i` cuts a longer line short. */
const LONGEST_KEYCHAIN_LINE = 4000;
/** Time for a person to answer the Keychain's prompt. */
const KEYCHAIN_TIMEOUT_MS = 60_000;

/** Where the user's own login is kept. */
export interface LoginStore {
  /** Writers take turns by a lock beside this path, which need not exist. */
  path: string;
  /** Nothing where it is missing or malformed, which is how engines take it. */
  read(): Promise<Table | undefined>;
  write(login: Table): Promise<void>;
}

export interface KeychainItem {
  service: string;
  account: string;
}

export function tableIn(text: string | Uint8Array | undefined): Table | undefined {
  try {
    const value: unknown = JSON.parse(typeof text === "object" ? textOf(text) : (text ?? ""));
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function fileStore(path: string): LoginStore {
  return {
    path,
    read: async () => tableIn(await readFile(path).catch(() => undefined)),
    write: async (login) => replaceFile(await realpath(path), JSON.stringify(login, null, 2)),
  };
}

/** For an engine that keeps the text of its login file in the macOS Keychain, and in the file where it cannot. */
export async function keychainOrFile(item: KeychainItem, path: string): Promise<LoginStore> {
  const read = async (): Promise<Table | undefined> => tableIn(await readKeychain(item));
  const write = (login: Table): Promise<void> => writeKeychain(item, JSON.stringify(login));
  return (await read()) ? { path, read, write } : fileStore(path);
}

export async function readKeychain({ service, account }: KeychainItem): Promise<string | undefined> {
  const text = await security(["find-generic-password", "-s", service, "-a", account, "-w"]);
  // It prints hex for a text with a line break or a letter outside ASCII.
  return text && /^7b([\da-f]{2})+$/.test(text) ? Buffer.from(text, "hex").toString() : text;
}

export async function writeKeychain(item: KeychainItem, text: string): Promise<void> {
  const hex = Buffer.from(text).toString("hex");
  const words = ["add-generic-password", "-U", "-s", item.service, "-a", item.account, "-X", hex];
  const line = `${words.map((word) => JSON.stringify(word)).join(" ")}\n`;
  // Arguments show in the list of processes, so they are the last resort.
  await (line.length <= LONGEST_KEYCHAIN_LINE ? security(["-i"], line) : security(words));
  if ((await readKeychain(item)) === text) return;
  throw new PawlError(
    "keychain",
    `A refreshed login could not be saved in the Keychain as "${item.service}".`,
    "Unlock it with `security unlock-keychain`, and log in to the engine again.",
  );
}

async function security(words: string[], input = ""): Promise<string | undefined> {
  const program = findProgram("security");
  if (!program) return undefined;
  const { execa } = await import("execa");
  const { failed, stdout } = await execa(program, words, { input, reject: false, timeout: KEYCHAIN_TIMEOUT_MS });
  return failed ? undefined : stdout;
}
