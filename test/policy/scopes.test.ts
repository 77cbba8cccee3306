import fc from "fast-check";
import { expect, test } from "vitest";
import { BUILT_IN, judgeBy, project, strays, user } from "./scene.ts";

const WRITE = "filesystem.write";

test.each([
  [WRITE, "**/.env", [".env", "a/.hidden/.ENV", "a\nb/.env", "/srv/.env", "../x/.env"], [".env.example"]],
  [
    WRITE,
    "db/**",
    ["db", "DB/a/b", "src/../db/a", "./db//a", "/home/dev/shop/db/a", "../shop/db/a"],
    ["a/db/b", "dbx"],
  ],
  [WRITE, "./db/", ["db/a/b"], ["db/../a", "/db/a"]],
  [WRITE, "*/keys/*", ["a/keys/b", "a/keys/b/c"], ["keys/a"]],
  [WRITE, "~/.ssh", ["~/.ssh/id", "/home/dev/.SSH", "../.ssh/id"], [".ssh/id"]],
  [WRITE, "/etc/*.{conf,d}", ["/etc/a.conf", "//etc/a.d/b"], ["/etc/a", "etc/a.conf"]],
  [WRITE, "app/(shop)/[id]", ["app/(shop)/[id]/page.tsx"], ["app/shop/[id]"]],
  [WRITE, "caf\u00e9", ["cafe\u0301/a"], ["cafe"]],
  [WRITE, "**/dev", ["a/dev/b"], ["a"]],
  ["mcp", "@orders", ["@orders/run_query", "@Orders"], ["@orders2/list"]],
  ["mcp", "@*/delete_*", ["@a/delete_all"], ["@a/list"]],
  ["network", "*.example.com", ["a.b.example.com:80", "A.EXAMPLE.COM.:443"], ["example.com", "notexample.com"]],
  ["network", "example.com:443", ["example.com", "example.com:443"], ["example.com:80"]],
  ["network", "bücher.example", ["xn--bcher-kva.example:1"], ["bucher.example"]],
  ["network", "[2001:db8::1]", ["[2001:db8:0::1]:80"], ["[2001:db8::2]:80"]],
  ["engines", "Codex", ["codex"], ["opencode"]],
  ["capabilities", "native-login", ["native-login"], ["grants"]],
])("%s denies %s", (scope, pattern, stopped, passed) => {
  const judge = judgeBy([project(JSON.stringify({ [scope]: { deny: [pattern] } }))]);
  expect([strays(judge, "deny", stopped, scope), strays(judge, "allow", passed, scope)]).toEqual([[], []]);
});

test("a path is allowed only in its exact case, and a relative pattern allows nothing outside the project", () => {
  const judge = judgeBy([project('filesystem.write: { allow: [src, "**/*.md", /tmp] }')]);
  expect(strays(judge, "allow", ["src/a", "a/b.md", "/tmp/a"], WRITE)).toEqual([]);
  expect(strays(judge, "deny", ["SRC/a", "../b.md", "src/../a", "/TMP/a", "/tmpx"], WRITE)).toEqual([]);
  expect(judgeBy([project("mcp: { allow: [] }")])("@a/b", "mcp").effect).toBe("deny");
});

test("the highest isolation floor holds, and a surface's section holds only there", () => {
  const layers = [
    user("isolation: sandbox\nsurfaces:\n  chat: { isolation: container }"),
    project("isolation: trusted-host"),
  ];
  const effects = (surface) =>
    ["trusted-host", "sandbox", "container"].map((kind) => judgeBy(layers, surface)(kind, "isolation").effect);
  expect(effects("run")).toEqual(["deny", "allow", "allow"]);
  expect(effects("chat")).toEqual(["deny", "deny", "allow"]);
  expect(judgeBy(layers, "chat")("sandbox", "isolation").reason).toBe(
    'The isolation `sandbox` is below the floor "container" (~/.pawl/policy.yaml:3).',
  );
});

test("adding a layer never allows more, and the order of layers changes no effect", () => {
  const pools = {
    commands: [
      ["*", "git", "git push", "git push -f", "npm test", "sudo", "rm -r*", "<unreadable>"],
      ["git push -f", "git status", "sudo npm test", "npm test > db/a", "rm -rf src", "$X", "cd db && git push"],
    ],
    [WRITE]: [
      ["**", "db", "src/**", "**/*.md", "~", ".git"],
      ["db/a", "src/a.md", "~/a", ".git/hooks/a", "/tmp/a"],
    ],
    mcp: [
      ["*", "@a", "@a/b"],
      ["@a/b", "@a/c", "@b/b"],
    ],
    network: [
      ["*", "*.example.com", "example.com:80"],
      ["example.com:80", "a.example.com"],
    ],
  };
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const lists = (patterns) =>
    some({ deny: fc.subarray(patterns, { maxLength: 1 }), ask: fc.subarray(patterns), allow: fc.subarray(patterns) });
  const ranks = ["trusted-host", "sandbox", "container"];
  const scopes = Object.fromEntries(Object.entries(pools).map(([scope, [patterns]]) => [scope, lists(patterns)]));
  const section = { ...scopes, isolation: fc.constantFrom(...ranks) };
  const text = some({ ...section, surfaces: some({ run: some(section), chat: some(section) }) }).map(JSON.stringify);
  const actions = [
    ...Object.entries(pools).flatMap(([scope, [, subjects]]) => subjects.map((subject) => [subject, scope])),
    ...ranks.map((rank) => [rank, "isolation"]),
  ];
  const seen = new Set();
  const tightness = (layers) => {
    const judge = judgeBy(layers);
    return actions.map((action) => ["allow", "ask", "deny"].indexOf(judge(...action).effect));
  };
  fc.assert(
    fc.property(text, fc.oneof({ arbitrary: text, weight: 9 }, fc.constant("disable: [sudo]")), (first, second) => {
      const [mine, added] = [user(first), project(second)];
      expect(mine.fault).toBeUndefined();
      const [none, one, both] = [[BUILT_IN], [BUILT_IN, mine], [BUILT_IN, mine, added]].map(tightness);
      expect(actions.filter((_, at) => one[at] < none[at] || both[at] < one[at])).toEqual([]);
      expect(tightness([added, mine, BUILT_IN])).toEqual(both);
      for (const [at, effect] of both.entries()) seen.add(`${one[at]}${effect}`);
    }),
    { seed: 24, numRuns: 60 },
  );
  expect([...seen].sort()).toEqual(["00", "01", "02", "11", "12", "22"]);
});
