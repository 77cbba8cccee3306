import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { z } from "zod";
import { badInput } from "../base/pawl-error.ts";
import { preAuthEncoding, type Signer } from "../ledger/signer.ts";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";

/** DSSE allows both alphabets. Node's decoder passes over junk, so the bytes must encode back to the text. */
const BASE64 = z
  .string()
  .transform((text) =>
    text
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replace(/={1,2}$/, ""),
  )
  .refine((text) => Buffer.from(text, "base64url").toString("base64url") === text)
  .transform((text) => Buffer.from(text, "base64url"));

const ENVELOPE = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: BASE64,
  signatures: z.array(z.object({ sig: BASE64 })).max(16),
});

export function sealed(statement: unknown, signer: Signer): string {
  const payload = Buffer.from(JSON.stringify(statement));
  const signatures = [{ keyid: signer.fingerprint, sig: signer.signPayload(PAYLOAD_TYPE, payload).toString("base64") }];
  return `${JSON.stringify({ payloadType: PAYLOAD_TYPE, payload: payload.toString("base64"), signatures }, null, 2)}\n`;
}

/** The envelope's payload, if this key signed it. */
export function unsealed(text: string, key: KeyObject): string | undefined {
  const { payload, signatures } = parsed(ENVELOPE, text, "an in-toto statement in a DSSE envelope");
  const message = preAuthEncoding(PAYLOAD_TYPE, payload);
  return signatures.some(({ sig }) => verify(null, message, key, sig)) ? payload.toString() : undefined;
}

export function parsed<Value>(schema: z.ZodType<Value>, text: string, expected: string): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw badInput("bad-evidence", `The file is not ${expected}.`, "Give one that `pawl export --evidence` wrote.");
  }
}

export function publicKeyIn(text: string): KeyObject {
  try {
    const key = createPublicKey(text);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // No key and another kind of key have the same cure.
  }
  const fix = "Give a file with what `pawl export --public-key` printed where the run was made.";
  throw badInput("bad-key", "The key is not an Ed25519 public key in PEM form.", fix);
}
