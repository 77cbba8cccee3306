import { buildMatrix, type MatrixRow } from "../../checks/matrix.ts";
import { testsIn } from "../../checks/test-lists.ts";
import { finalSource } from "../../flow/digests.ts";
import { withText } from "../documents.ts";
import type { Journal } from "../journal.ts";
import { storeOf } from "../store.ts";
import { testsOf } from "./trial.ts";

/** From each requirement to its design, files and tests, as the run now stands. */
export async function matrixOf(journal: Journal): Promise<MatrixRow[]> {
  const { state } = journal;
  const own = state.route.parts.filter(({ shared }) => !shared);
  const texts = (writesSource: boolean): ReturnType<typeof withText> =>
    withText(
      journal,
      own.filter((part) => part.writesSource === writesSource).flatMap(({ outputs }) => outputs),
    );
  const documents = texts(false);
  const proved = own.findLast(({ checks }) => checks.some(({ name }) => name === "tests"));
  const changes = await (await storeOf(journal)).changes(state.started.source, finalSource(state));
  return buildMatrix({
    requirements: documents.filter(({ ids }) => ids === "defines"),
    designs: documents.filter(({ ids }) => ids !== "defines"),
    summaries: texts(true),
    changed: changes.map(({ path }) => path),
    tests: [...testsIn(proved && testsOf(journal, proved)).values()],
  });
}
