import { isAbsolute, relative } from "node:path";
import { JOB_DIR } from "../../base/layout.ts";
import type { Pause } from "../../flow/events.ts";
import type { Part } from "../../flow/plan.ts";
import type { Action, Verdict } from "../../policy/action.ts";
import { contains } from "../home.ts";
import type { Rig } from "../rig.ts";

export type Ruled = { allowed: true } | { denied: string[]; reason: string } | { pause: Pause };

/** What policy, and whatever a person has said about its questions so far, makes of these actions. */
export function ruleOn({ journal, redactor }: Rig, actions: Action[], judge: (action: Action) => Verdict): Ruled {
  const { permits } = journal.state;
  const verdicts = actions
    .map((action) => ({ action, ...judge(action) }))
    .filter(({ effect }) => effect !== "allow")
    .map(({ action: { scope, subject }, effect, reason }) => ({
      name: redactor.redact(`${scope} ${subject}`),
      effect,
      reason: redactor.redact(reason),
    }));
  const denied = verdicts.filter(({ effect, name }) => effect === "deny" || permits[name] === false);
  const [worst] = denied;
  if (worst)
    return {
      denied: denied.map(({ name }) => name),
      reason: worst.effect === "deny" ? worst.reason : `The person refused this. ${worst.reason}`,
    };
  const asked = verdicts.filter(({ name }) => !permits[name]);
  const [first] = asked;
  return first
    ? { pause: { why: "permission", actions: asked.map(({ name }) => name), reason: first.reason } }
    : { allowed: true };
}

/** The gate that an engine's permission requests pass. A question for a person sets the job aside. */
export function gateFor(
  rig: Rig,
  part: Part,
  job: string,
  checkout: string,
  setAside: (pause: Pause) => void,
): (actions: Action[]) => Promise<Verdict> {
  const recorded = new Set<string>();
  const inProject = (action: Action): Action =>
    action.scope.startsWith("filesystem") && isAbsolute(action.subject) && contains(checkout, action.subject)
      ? { ...action, subject: relative(checkout, action.subject) || "." }
      : action;
  // No rule about the project's files keeps a job from reading its brief or handing in its work.
  const isPaperwork = ({ scope, subject }: Action): boolean =>
    scope.startsWith("filesystem") &&
    !subject.includes("..") &&
    (subject.startsWith(`${JOB_DIR}/`) ||
      [...part.outputs, ...(scope === "filesystem.read" ? part.inputs : [])].some(({ path }) => path === subject));
  return async (actions) => {
    const judged = actions.map(inProject).filter((action) => !isPaperwork(action));
    const ruled = ruleOn(rig, judged, (action) => rig.confines.policy.judge([action], checkout));
    if ("allowed" in ruled) return { effect: "allow", reason: "" };
    if ("pause" in ruled) {
      setAside(ruled.pause);
      return { effect: "deny", reason: "A person has to decide this first." };
    }
    const [action = ""] = ruled.denied;
    if (!recorded.has(action))
      rig.journal.record({ type: "action.denied", job, action: action.slice(0, 2000), reason: ruled.reason });
    recorded.add(action);
    return { effect: "deny", reason: ruled.reason };
  };
}
