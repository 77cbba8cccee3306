import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { digestOf } from "../base/digest.ts";
import { writeWhole } from "./write-whole.ts";

/** The home's Ed25519 key. The first word of each message says what it is, so no signature serves two purposes. */
export class Signer {
  readonly #private: KeyObject;
  readonly #public: KeyObject;

  constructor(file: string) {
    this.#private = createPrivateKey(readFileSync(file));
    this.#public = createPublicKey(this.#private);
  }

  static create(file: string): void {
    writeWhole(file, generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }), 0o600);
  }

  get fingerprint(): string {
    return fingerprintOf(this.#public);
  }

  get publicKey(): string {
    return this.#public.export({ type: "spki", format: "pem" }).toString();
  }

  /** For a DSSE envelope. What is signed begins "DSSEv1", and so can never pass for a message of the ledger. */
  signPayload(type: string, payload: Uint8Array): Buffer {
    return sign(null, preAuthEncoding(type, payload), this.#private);
  }

  sign(message: unknown[]): string {
    return sign(null, Buffer.from(JSON.stringify(message)), this.#private).toString("hex");
  }

  signed(message: unknown[], signature: string): boolean {
    // Decoding alone would pass over trailing junk and a change of case.
    if (!/^[0-9a-f]{128}$/.test(signature)) return false;
    return verify(null, Buffer.from(JSON.stringify(message)), this.#public, Buffer.from(signature, "hex"));
  }
}

export function fingerprintOf(key: KeyObject): string {
  return digestOf(key.export({ type: "spki", format: "der" })).slice(0, 32);
}

/** The bytes that a DSSE signature covers. */
export function preAuthEncoding(type: string, payload: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}
