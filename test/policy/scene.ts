import { builtInLayer } from "../../src/policy/built-in.ts";
import { Evaluator, tightest } from "../../src/policy/evaluator.ts";
import { parseLayer } from "../../src/policy/parse.ts";

const ROOT = "/home/dev/shop";
const MACHINE = { userHome: "/home/dev", follow: (path) => path };

export const project = (text) => parseLayer(text, { origin: "project", file: ".pawl/policy.yaml" });
export const user = (text) => parseLayer(text, { origin: "user", file: "~/.pawl/policy.yaml" });
export const BUILT_IN = builtInLayer("/home/dev/.pawl");

/** Judges by these layers, after a trip through JSON, on a machine with no links. Nothing is ever run. */
export function judgeBy(layers, surface = "run") {
  const evaluator = new Evaluator(JSON.parse(JSON.stringify(layers)), surface, MACHINE);
  return (subject, scope = "commands") => tightest(evaluator.steps({ scope, subject }, ROOT));
}

/** Those of the subjects that get another effect, with the reason. */
export function strays(judge, effect, subjects, scope = "commands") {
  return subjects.flatMap((subject) => {
    const verdict = judge(subject, scope);
    return verdict.effect === effect ? [] : [`${subject.slice(0, 200)} => ${verdict.effect}: ${verdict.reason}`];
  });
}

export function lines(text) {
  return text.trim().split(/\n\s*/);
}
