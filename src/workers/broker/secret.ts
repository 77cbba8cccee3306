import { execa } from "execa";
import type { Diagnosis } from "../../base/diagnosis.ts";
import { PawlError } from "../../base/pawl-error.ts";
import { describeSecretReference, type SecretReference } from "../../base/secret-reference.ts";
import { findProgram } from "../../sandbox/paths.ts";

/** Long enough for a person to unlock a vault. */
const PATIENCE_MS = 120_000;
/** What a header can carry. */
const KEY = /^[\x21-\x7e]{1,8192}$/;

export const UNREADABLE_SECRET = "secret-unreadable";

interface Vault {
  program: string;
  args: string[];
  install: string;
  cure: string;
}

/** Reads on the host. Whatever a vault's program prints, on either stream, stays out of every message. */
export async function readSecret(reference: SecretReference, signal?: AbortSignal): Promise<string> {
  const refusal = (fault: string, cure: string): PawlError =>
    new PawlError(UNREADABLE_SECRET, `The key at ${describeSecretReference(reference)} ${fault}.`, cure);
  const checked = (value: string | undefined, cure: string): string => {
    const key = value?.trim();
    if (!key) throw refusal("is missing or empty", cure);
    if (!KEY.test(key)) throw refusal("holds spaces, several lines or other text that no key has", cure);
    return key;
  };
  if (reference.kind === "env") {
    return checked(process.env[reference.name], `Set ${reference.name} to the key in the shell that runs Pawl.`);
  }
  const { program, args, install, cure } = vaultOf(reference);
  const path = findProgram(program);
  if (!path) throw refusal(`cannot be read, because \`${program}\` is not on PATH`, install);
  const options = { stdin: "ignore", stderr: "ignore", reject: false, timeout: PATIENCE_MS } as const;
  const { failed, stdout } = await execa(path, args, { ...options, cancelSignal: signal });
  if (failed) throw refusal(`cannot be read, because \`${program}\` did not give it`, cure);
  return checked(stdout, cure);
}

/** Opens no vault, so it never makes one ask to be unlocked. */
export async function diagnoseSecret(reference: SecretReference): Promise<Diagnosis> {
  const name = "provider key";
  const place = describeSecretReference(reference);
  if (reference.kind === "env") {
    return readSecret(reference).then(
      () => ({ name, status: "pass", detail: `${place} is set. The provider was not asked whether it accepts it.` }),
      ({ message, fix }: PawlError) => ({ name, status: "fail", detail: message, cure: fix }),
    );
  }
  const { program, install } = vaultOf(reference);
  return findProgram(program)
    ? { name, status: "not_verified", detail: `\`${program}\` is on PATH. ${place} is read only when a job needs it.` }
    : { name, status: "fail", detail: `${place} needs \`${program}\`, which is not on PATH.`, cure: install };
}

function vaultOf(reference: Exclude<SecretReference, { kind: "env" }>): Vault {
  if (reference.kind === "1password") {
    return {
      program: "op",
      args: ["read", "--no-newline", reference.path],
      install: "Install the 1Password CLI, or give the key as env:NAME.",
      cure: "Sign in with `op signin`, and check the names of the vault, the item and the field.",
    };
  }
  return {
    program: "security",
    args: [
      "find-generic-password",
      "-s",
      reference.service,
      ...(reference.account ? ["-a", reference.account] : []),
      "-w",
    ],
    install: "The Keychain is part of macOS. Elsewhere, give the key as env:NAME or op://vault/item/field.",
    cure: "Unlock the Keychain, or add the key with `security add-generic-password -s SERVICE -a ACCOUNT -w`.",
  };
}
