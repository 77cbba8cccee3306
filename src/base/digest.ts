import { createHash } from "node:crypto";

/** A SHA-256 in hex. */
export type Digest = string;

export function digestOf(content: string | Uint8Array): Digest {
  return createHash("sha256").update(content).digest("hex");
}

/** Key order counts, so callers build the value the same way each time. */
export function digestOfValue(value: unknown): Digest {
  return digestOf(JSON.stringify(value));
}
