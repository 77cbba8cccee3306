/** Where a secret is kept. Pawl stores this, and reads the value only when it is needed. */
export type SecretReference =
  | { kind: "env"; name: string }
  | { kind: "keychain"; service: string; account?: string }
  | { kind: "1password"; path: string };
