import { expect, test } from "vitest";
import { describeSecretReference, parseSecretReference } from "../../src/base/secret-reference.ts";

test.each([
  ["env:MY_KEY", { kind: "env", name: "MY_KEY" }],
  ["keychain:My service", { kind: "keychain", service: "My service" }],
  ["keychain:models/me@example.com", { kind: "keychain", service: "models", account: "me@example.com" }],
  ["op://Work/Model keys/credential", { kind: "1password", path: "op://Work/Model keys/credential" }],
  ["op://a/4hdk2mzq7xw3plr6vbn5tyc2ea/b/c", { kind: "1password", path: "op://a/4hdk2mzq7xw3plr6vbn5tyc2ea/b/c" }],
])("%s is read and written back", (text, reference) => {
  expect(parseSecretReference(` ${text}\r\n`)).toEqual(reference);
  expect(describeSecretReference(parseSecretReference(text))).toBe(text);
});

test.each([
  [`sk-proj-${"aB3x".repeat(12)}`, "secret-given"],
  [`env:ghp_${"aB3x".repeat(9)}`, "secret-given"],
  [`keychain:${"0f3a".repeat(8)}`, "secret-given"],
  ["hunter2", "bad-secret-reference"],
  ["env:hunter-2", "bad-secret-reference"],
  ["op://hunter2/item", "bad-secret-reference"],
])("%s is refused and not repeated", (text, code) => {
  const unrepeated = expect.not.stringMatching(/aB3x|0f3a|hunter/);
  expect(() => parseSecretReference(text)).toThrow(
    expect.objectContaining({ code, message: unrepeated, fix: unrepeated }),
  );
});
