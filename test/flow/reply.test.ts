import { expect, test } from "vitest";
import { CHOICES } from "../../src/flow/decision.ts";
import { readAnswer, readChoice, sameId } from "../../src/flow/reply.ts";

test.each(["1", "1.", "１", " approve ", "Approve (Recommended)", "a", "A.", "1) Approve", "APPROVE"])(
  "%j approves",
  (reply) => {
    expect(readChoice(reply, CHOICES.plan).name).toBe("approve");
  },
);

test.each(["2", "b", "Request changes", "request_changes", "2. request changes"])("%j asks for changes", (reply) => {
  expect(readChoice(reply, CHOICES.plan).name).toBe("changes");
});

test.each([
  "",
  "4",
  "0",
  "DISAPPROVE",
  "do not approve",
  "approve?",
  "approve once the tests are fixed",
  "2. Approve",
  "c",
  "yes",
  "1 2",
])("%j decides nothing, and the choices are given again", (reply) => {
  expect(() => readChoice(reply, CHOICES.plan)).toThrow(
    expect.objectContaining({ fix: expect.stringContaining("1. approve  2. changes") }),
  );
});

const currency = { id: "Q1", question: "", options: ["Euro", "Yen"] };
const retries = { id: "Q2", question: "", options: ["3 times", "5"] };

test.each([
  [currency, "2", "Yen"],
  [currency, "a.", "Euro"],
  [currency, " yen", "Yen"],
  [currency, "B. Yen", "Yen"],
  [currency, "Both, by region", "Both, by region"],
  [retries, "5", "5"],
  [retries, "7", "7"],
  [retries, "A", "3 times"],
  [{ ...currency, options: [] }, "2", "2"],
])("answer %# is understood", (question, reply, meant) => {
  expect(readAnswer(reply, question)).toBe(meant);
});

test.each([
  [currency, "3"],
  [currency, "z"],
  [currency, " "],
  [retries, "1"],
])("answer %# is asked again", (question, reply) => {
  expect(() => readAnswer(reply, question)).toThrow(expect.objectContaining({ code: "unclear-reply" }));
});

test("ids may be typed loosely, but never match another", () => {
  expect(["R-01", "r1", "1", "Ｒ－００１"].map((given) => sameId(given, "R-01"))).toEqual([true, true, true, true]);
  expect(["R-10", "Q1", "", "R"].map((given) => sameId(given, "R-01"))).toEqual([false, false, false, false]);
});
