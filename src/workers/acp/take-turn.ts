import { UNKNOWN_USAGE } from "../../base/usage.ts";
import type { Broker } from "../broker/broker.ts";
import { Tab } from "../broker/tab.ts";
import type { Failure, Turn, TurnFailure } from "../worker.ts";
import { showable } from "./agent-text.ts";
import type { Ending, Sitting } from "./dialogue.ts";
import { errorFailure } from "./failure.ts";
import type { Site } from "./launch.ts";
import type { SeatKeeper } from "./seat-keeper.ts";
import { Transcript } from "./transcript.ts";
import { ABORTED, watchTurn } from "./turn-watch.ts";

/** A driver that is killed in mid-turn must not take the only valid refresh token with it. */
const SAVE_LOGIN_EVERY_MS = 2000;

/** After these the engine is not to be trusted with another prompt, or needs a new login. */
const ENDS_THE_PROCESS: TurnFailure[] = ["died", "hung", "aborted", "login"];

/** Never rejects. `opening` is the broker, which may be waiting for a person to unlock its key. */
export async function takeTurn(site: Site, keeper: SeatKeeper, turn: Turn, opening?: Promise<Broker>): Promise<Ending> {
  const watch = watchTurn(turn, site.engine.title);
  const tab = opening && new Tab({ ...watch, meter: turn.meter, onActivity: turn.onActivity });
  // A fault is met again, and reported, when the turn ends.
  const saving = setInterval(() => void keeper.saveLogin().catch(() => {}), SAVE_LOGIN_EVERY_MS);
  let transcript: Transcript | undefined;
  let ending: Ending;
  try {
    transcript = new Transcript(site.options.transcriptDir, turn.job);
    transcript.note("turn", turn.repair ? "goes on" : "begins");
    const broker = opening && (await watch.excuse(Promise.race([opening, watch.interrupted.then(() => undefined)])));
    watch.over.throwIfAborted();
    ending = await sit(keeper, { turn, watch, transcript }, broker, tab);
  } catch (error) {
    await Promise.allSettled([tab?.close({ linger: false }), keeper.dismiss()]);
    ending = failed(turn.signal.aborted ? ABORTED : errorFailure(site, error));
  }
  watch.end();
  clearInterval(saving);

  // Once more, since a token that was refreshed in this turn is known only now.
  if (ending.ended === "failed") ending.message = showable(ending.message, site.redactor);
  else ending.lastWords = showable(ending.lastWords, site.redactor);
  transcript?.note("turn", ending.ended === "failed" ? `failed (${ending.cause}): ${ending.message}` : "finished");
  return tab ? { ...ending, usage: { ...ending.usage, tokens: tab.tokens } } : ending;
}

async function sit(keeper: SeatKeeper, sitting: Sitting, broker?: Broker, tab?: Tab): Promise<Ending> {
  const { turn, watch } = sitting;
  const agent = await keeper.wake(turn, broker);
  if (agent.launched.pass) agent.launched.pass.tab = tab;
  const first = await Promise.race([watch.interrupted, agent.take(sitting)]);
  watch.end();
  const own = "ended" in first ? first : failed(first);
  const [listens] = await Promise.all([
    "ended" in first || agent.cancel(),
    tab?.close({ linger: own.ended === "finished" }),
  ]);

  // The broker saw what the provider said, and the engine may have made anything of it.
  const stands = own.ended === "failed" && (own.cause === "aborted" || own.cause === "died");
  const ending = tab?.failure && !stands ? { ...failed(tab.failure), usage: own.usage } : own;
  const stays = listens && [own, ending].every((it) => it.ended === "finished" || !ENDS_THE_PROCESS.includes(it.cause));
  await (stays ? keeper.rest() : keeper.dismiss());
  return ending;
}

function failed(failure: Failure): Ending {
  return { ended: "failed", usage: UNKNOWN_USAGE, ...failure };
}
