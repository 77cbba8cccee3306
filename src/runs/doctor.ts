import type { Diagnosis } from "../base/diagnosis.ts";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { counted, someOf } from "../base/text.ts";
import { verifyLedger } from "../ledger/verify.ts";
import { findProgram } from "../sandbox/paths.ts";
import { resolveBroker } from "../workers/broker/resolve.ts";
import { diagnoseSecret } from "../workers/broker/secret.ts";
import { describeEngine, ENGINES, type EngineChoice, engineFor } from "../workers/engines/engines.ts";
import { Confines, withAdapters } from "./confines.ts";
import { tryEngine } from "./exposure.ts";
import { diagnoseFence } from "./fence-diagnosis.ts";
import type { Home } from "./home.ts";
import { projectPolicyText } from "./policy/load.ts";
import { loadMethod } from "./project/load-method.ts";
import { readOperations } from "./project/operations.ts";
import { type Arrangements, enginesIn } from "./setup.ts";

/** Looks at all that a run needs, without calling a model or opening a vault. `foundNone` where no engine was found. */
export async function diagnose(
  home: Home,
  workspace: string,
  arrangements: Arrangements,
  foundNone: boolean,
): Promise<Diagnosis[]> {
  const { isolation, container } = arrangements;
  const confines = (): Confines =>
    new Confines(home, workspace, { ...arrangements, policy: projectPolicyText(workspace) });
  const found = [
    await attempt("git", () => {
      const git = findProgram("git");
      if (git) return git;
      throw new PawlError("no-git", "It is not on PATH.", "Install git.");
    }),
    await attempt("ledger", () => ledgerIn(home)),
    await attempt("policy", () => {
      confines().requireAllowed();
      return "It is valid, and allows a run like this.";
    }),
    await attempt("project settings", () => {
      const { method, weakens } = loadMethod(workspace);
      return `The method is valid${weakens.length > 0 ? ", though loosened" : ""}; ${counted(Object.keys(readOperations(workspace, method)).length, "operation")} configured.`;
    }),
    ...(await diagnoseFence({ home, workspace, isolation, container })),
  ];
  if (foundNone) {
    const cure = ["Use `--engine attached`, or install one.", ...new Set(ENGINES.map(({ install }) => install))].join(
      "\n",
    );
    found.push({ name: "engine", status: "fail", detail: "None was found on PATH.", cure });
  }
  for (const engine of enginesIn(arrangements))
    found.push(...(await diagnoseEngine(home, confines, withAdapters(engine, home))));
  return found;
}

async function diagnoseEngine(home: Home, confines: () => Confines, engine: EngineChoice): Promise<Diagnosis[]> {
  const name = `engine ${engine.name}`;
  const installed = await attempt(name, async () => {
    const { title, credential } = await describeEngine(engine);
    if (engine.broker) resolveBroker(engine.broker, engineFor(engine).apis);
    return `${title} is installed. A job would see ${credential ?? "no credential"}.`;
  });
  if (installed.status === "fail") return [installed];
  return [
    installed,
    ...(engine.broker ? [await diagnoseSecret(resolveBroker(engine.broker, engineFor(engine).apis).key)] : []),
    await attempt(`${name}, behind the fence`, async () => {
      const models = await tryEngine(home, confines(), engine);
      return `It starts and opens a conversation${models.length > 0 ? `, offering ${someOf(models, 6)}` : ""}.`;
    }),
    {
      name: `${name}, provider`,
      status: "not_verified",
      detail: "Only a real call shows that the provider accepts the login, and none was made.",
    },
  ];
}

function ledgerIn(home: Home): string {
  const { intact, runs, problems } = verifyLedger(home.ensure());
  if (intact) return `${counted(runs, "run")} in ${home.directory}, intact.`;
  throw new PawlError(
    "ledger-tampered",
    problems[0] ?? "",
    "`pawl verify` lists what was changed. Restore the home from a backup.",
  );
}

async function attempt(name: string, look: () => string | Promise<string>): Promise<Diagnosis> {
  try {
    return { name, status: "pass", detail: await look() };
  } catch (error) {
    return {
      name,
      status: "fail",
      detail: messageOf(error),
      cure: error instanceof PawlError ? error.fix : "Mend that, and ask again.",
    };
  }
}
