import { badInput } from "./pawl-error.ts";
import { shapesIn } from "./redact-shapes.ts";

/** Where a secret is kept. Pawl stores this, and reads the value only when it is needed. */
export type SecretReference =
  | { kind: "env"; name: string }
  | { kind: "keychain"; service: string; account?: string }
  | { kind: "1password"; path: string };

const FORMS = "Say where the key is kept: env:NAME, keychain:SERVICE[/ACCOUNT] or op://vault/item/field.";
const LONGEST = 500;
/** Longer than the 26 characters of a 1Password id. */
const RANDOM_RUN = /(?=[A-Za-z]*\d)[A-Za-z\d]{30}/;

/** No refusal repeats the text, since it may be a key of a shape that Pawl does not know. */
export function parseSecretReference(given: string): SecretReference {
  const text = given.trim();
  if (text.length > LONGEST || shapesIn(text).length > 0 || RANDOM_RUN.test(text)) {
    throw badInput("secret-given", "That looks like a key itself, and Pawl never stores one.", FORMS);
  }
  const name = /^env:([A-Z_]\w*)$/i.exec(text)?.[1];
  if (name) return { kind: "env", name };
  const [, service, account] = /^keychain:([^/\p{Cc}]+)(?:\/(\P{Cc}+))?$/iu.exec(text) ?? [];
  if (service) return { kind: "keychain", service, ...(account && { account }) };
  // A field may lie in a section.
  if (/^op:\/(?:\/[^/\p{Cc}]+){3,4}$/u.test(text)) return { kind: "1password", path: text };
  throw badInput("bad-secret-reference", "That is not a reference to a key.", FORMS);
}

/** The text that `parseSecretReference` reads. */
export function describeSecretReference(reference: SecretReference): string {
  switch (reference.kind) {
    case "env":
      return `env:${reference.name}`;
    case "keychain":
      return `keychain:${reference.service}${reference.account ? `/${reference.account}` : ""}`;
    case "1password":
      return reference.path;
  }
}
