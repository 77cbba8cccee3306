import { expect, test } from "vitest";
import { commitOn, mergeHeads } from "../../src/workspace/history.ts";
import { Project, TEN_LINES, write } from "./project.ts";

async function history(files) {
  const store = await new Project(files).open();
  const { tree } = await store.snapshot();
  const checkout = store.checkout("author");
  const edit = async (changes, from = { source: tree, commit: "" }) => {
    await checkout.reset(from.source);
    write(checkout.directory, changes);
    return commitOn(store, await checkout.capture(), [from.commit], "Work");
  };
  const merge = async (...heads) => {
    const merged = await mergeHeads(store, tree, heads);
    const contents = await store.read(merged.source, await store.files(merged.source));
    return { ...merged, files: Object.fromEntries([...contents].map(([path, content]) => [path, content.toString()])) };
  };
  return { edit, merge };
}

test("edits, additions and deletions from both sides come together", async () => {
  const { edit, merge } = await history({ shared: TEN_LINES, gone: "x" });
  const first = await edit({ shared: TEN_LINES.replace("1\n", "one\n"), "new 日本": "a", same: "s" });
  const second = await edit({ shared: TEN_LINES.replace("10", "ten"), gone: null, same: "s" });
  expect(await merge(first, second)).toMatchObject({ conflicts: [] });
  expect((await merge(first, second)).files).toEqual({
    shared: TEN_LINES.replace("1\n", "one\n").replace("10", "ten"),
    "new 日本": "a",
    same: "s",
  });
});

test("every kind of conflict is named, and loses neither side's text", async () => {
  const { edit, merge } = await history({ edited: "x\n", binary: "\0" });
  const first = await edit({ both: "first\n", edited: null, binary: "\0a", spot: "a file" });
  const second = await edit({ both: "second\n", edited: "y\n", binary: "\0b", "spot/inner": "a folder" });
  const { conflicts, files } = await merge(first, second);
  expect(conflicts).toEqual(["binary", "both", "edited", "spot/inner"]);
  expect(files).toMatchObject({
    both: expect.stringMatching(/^<{7} .*\nfirst\n[\s\S]*second\n>{7} /),
    edited: "y\n",
    binary: "\0a",
  });
});

test("a conflict that was resolved is not met again, even after one side moves on", async () => {
  const { edit, merge } = await history({ name: "old\n" });
  const [first, second] = [await edit({ name: "first\n" }), await edit({ name: "second\n" })];
  const resolved = await edit({ name: "both\n" }, await merge(first, second));
  const revised = await edit({ more: "m" }, first);
  expect(await merge(resolved, revised, second)).toMatchObject({ conflicts: [], files: { name: "both\n", more: "m" } });
});
