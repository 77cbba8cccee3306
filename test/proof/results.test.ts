import { expect, test } from "vitest";
import { bench, signal } from "./bench.ts";
import { statuses } from "./samples.ts";

test.each(["node --test", "node --test --test-reporter=tap"])(
  "`%s` gives each result and the coverage",
  async (test) => {
    const { prover, project } = await bench();
    const tree = project({
      "shop/package.json": { scripts: { test } },
      "shop/cart.js": "exports.used = () => 1;\nexports.unused = () => {\n  return 2;\n};\n",
      "shop/cart.test.js": `const { describe, it } = require("node:test");
      describe("cart", () => { it("adds", require("./cart.js").used.bind()); it("adds", () => { throw Error("lost"); }); it.skip("later"); });`,
      "shop/broken.test.js": 'require("./missing.js");',
      "shop/empty.test.js": "",
    });
    const result = await prover.prove(tree, [], signal, () => {}, { coverage: true });
    expect(statuses(result)).toEqual({
      "shop/broken.test.js": "error",
      "shop/cart.test.js > cart > adds": "passed",
      "shop/cart.test.js > cart > adds #2": "failed",
      "shop/cart.test.js > cart > later": "skipped",
    });
    expect(result).toMatchObject({
      status: "fail",
      coverage: { lines: 75 },
      commands: [{ passed: 1, failed: 1, output: expect.stringContaining("lost") }],
    });
  },
);

test("lint and types are found, run and placed, and only a missing command does not apply", async () => {
  const { prover, project } = await bench();
  const lint = "echo 'a.js:3:1: no semicolon'; exit 1";
  const tree = project({ "web/package.json": { scripts: { lint } }, "web/a.js": "" });
  expect(await prover.commandsFor(tree)).toEqual([
    { kind: "lint", directory: "web", command: "npm run lint", script: lint },
  ]);
  expect(await prover.inspect(tree, "lint", signal, () => {})).toMatchObject({
    status: "fail",
    findings: [{ file: "web/a.js", line: 3, problem: "no semicolon" }],
  });
  expect((await prover.inspect(tree, "types", signal, () => {})).status).toBe("not_applicable");
  const absent = project({ "package.json": { scripts: { typecheck: "no-such-checker" } } });
  expect((await prover.inspect(absent, "types", signal, () => {})).status).toBe("not_verified");
});
