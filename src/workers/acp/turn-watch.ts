import type { Turn } from "../worker.ts";
import type { Failure } from "./failure.ts";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const ABORTED: Failure = { cause: "aborted", message: "The job was cancelled." };

export interface TurnWatch {
  /** Resolves when the turn is cancelled, or the agent has been silent for too long. */
  interrupted: Promise<Failure>;
  onSign(): void;
  end(): void;
}

export function watchTurn({ idleMs, signal }: Turn, title: string): TurnWatch {
  let interrupt: (failure: Failure) => void;
  const interrupted = new Promise<Failure>((resolve) => {
    interrupt = resolve;
  });
  const hung: Failure = { cause: "hung", message: `${title} was silent for ${idleMs / 1000} s, so Pawl stopped it.` };
  const silence = setTimeout(() => interrupt(hung), Math.min(idleMs, LONGEST_TIMER_MS));
  const onAbort = (): void => interrupt(ABORTED);
  signal.addEventListener("abort", onAbort);
  return {
    interrupted,
    onSign: () => void silence.refresh(),
    end: () => {
      clearTimeout(silence);
      signal.removeEventListener("abort", onAbort);
    },
  };
}
