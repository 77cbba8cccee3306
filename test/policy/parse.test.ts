import { expect, test } from "vitest";
import { BUILT_IN, judgeBy, project, user } from "./scene.ts";

const SAMPLE = `commands: { deny: ["git push --force*"], ask: ["npm publish*"] }
filesystem.write: { deny: ["**/.env", "db/**"] }
filesystem.read: { deny: ["**/*.pem"] }
mcp: { deny: ["@orders/run_query"] }
filesystem:
  write:
    ask: &careful
      # generated
      - dist
surfaces:
  hook:
    filesystem: { read: { deny: *careful } }
`;

test("every rule keeps its line, however the file was saved", () => {
  const rules = project(SAMPLE).lists.flatMap(({ scope, effect, surface = "all", rules }) =>
    rules.map(({ pattern, line }) => `${line} ${surface} ${scope} ${effect} ${pattern}`),
  );
  expect(rules.sort()).toEqual([
    "1 all commands ask npm publish*",
    "1 all commands deny git push --force*",
    "2 all filesystem.write deny **/.env",
    "2 all filesystem.write deny db/**",
    "3 all filesystem.read deny **/*.pem",
    "4 all mcp deny @orders/run_query",
    "9 all filesystem.write ask dist",
    "9 hook filesystem.read deny dist",
  ]);
  expect(project(`\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`)).toEqual(project(SAMPLE));
});

test.each(["", "# nothing yet\n", "commands:\n  deny:\n    # - ls\n"])("%j has no rules and no fault", (text) => {
  expect(project(text)).toEqual({ origin: "project", file: ".pawl/policy.yaml", lists: [], disabled: [] });
});

test.each([
  ["mcp: {}\ncomands: {}", 2, 'A policy has no key "comands". Did you mean "commands"?'],
  ["commands:\n  ask: []\n  Deny: [ls]", 3, 'commands has no key "Deny". Did you mean "deny"?'],
  ["surfaces:\n  cron: {}", 2, "It takes run, chat, hook."],
  ["__proto__: { commands: {} }", 1, 'no key "__proto__"'],
  ["commands:\n  deny: ls", 2, "commands.deny must be a list"],
  ["commands:\n  allow:", 2, "commands.allow must be a list"],
  ["commands:\n  deny:\n    - ls\n    - true", 4, "Put each pattern in quotes"],
  ["- ls", 1, "must be a map"],
  ["mcp: {}\nmcp: {}", 2, "not valid YAML"],
  ["mcp:\n  deny:\n    - @orders", 3, "put each pattern in quotes"],
  ['filesystem.read:\n  deny:\n    - "a, *"\n    - **/.env', 4, "put each pattern in quotes"],
  ["filesystem.read:\n  deny:\n    - !db", 3, "not valid YAML"],
  ["mcp: {}\n---\ncommands: { deny: [ls] }", 2, "another document"],
  ["\nisolation: docker", 2, "give one of trusted-host, sandbox, container"],
  ["isolation: { deny: [sandbox] }", 1, "must be one word"],
  ["\ndisable: [sudo]", 2, "A project can only tighten"],
  ["surfaces:\n  run:\n    disable: [sudo]", 3, "A project can only tighten"],
  [`# ${"x".repeat(128_000)}`, 1, "128000 characters at most"],
  [`engines:\n  deny:\n${"    - a\n".repeat(2001)}`, 2003, "2000 rules at most"],
  [`mcp: ${"[".repeat(20_000)}`, 1, "not valid YAML"],
])("broken policy %# denies everything and names its line", (text, line, message) => {
  const { effect, reason } = judgeBy([BUILT_IN, project(text)])("opencode", "engines");
  expect([effect, reason]).toEqual(["deny", expect.stringContaining(`.pawl/policy.yaml:${line}: `)]);
  expect(reason).toContain(message);
});

test.each([
  [
    "commands",
    [" ", "a && b", "Bash(ls:*)", "--force", "*--force*", "A=1 ls", "ls > x", "echo 'a", "^rm", "{a,b}".repeat(7)],
  ],
  ["filesystem.read", ["../x", "a/../../x", "!db", "$HOME/.ssh", "db\\x", "a{b", "*a*a*a*b"]],
  ["mcp", ["orders/run_query", "mcp__orders"]],
  ["network", ["https://example.com", "example.com/path", ".example.com", "192.0.2.0/24"]],
  ["capabilities", ["approval"]],
])("%s refuses patterns that could never match", (scope, patterns) => {
  const lineOf = (pattern) => project(`${scope}:\n  deny:\n    - ${JSON.stringify(pattern)}`).fault?.line;
  expect(patterns.filter((pattern) => lineOf(pattern) !== 3)).toEqual([]);
});

test("a misspelt built-in rule is an error", () => {
  expect(user("disable: [forcepush]").fault.message).toBe(
    'disable has no rule "forcepush". Did you mean "force-push"?',
  );
});
