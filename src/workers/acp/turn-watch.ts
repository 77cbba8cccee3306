import type { Failure, Turn } from "../worker.ts";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const ABORTED: Failure = { cause: "aborted", message: "The job was cancelled." };

export interface TurnWatch {
  /** Resolves when the turn is cancelled, the agent has been silent for too long, or `interrupt` is called. */
  interrupted: Promise<Failure>;
  /** Aborted once the turn is interrupted or has ended. */
  over: AbortSignal;
  interrupt(failure: Failure): void;
  onSign(): void;
  /** Waits without that counting as the agent's silence. */
  excuse<Result>(waiting: Promise<Result>): Promise<Result>;
  end(): void;
}

export function watchTurn({ idleMs, signal }: Pick<Turn, "idleMs" | "signal">, title: string): TurnWatch {
  const over = new AbortController();
  let settle: (failure: Failure) => void;
  const interrupted = new Promise<Failure>((resolve) => {
    settle = resolve;
  });
  const interrupt = (failure: Failure): void => {
    settle(failure);
    end();
  };
  const hung: Failure = { cause: "hung", message: `${title} was silent for ${idleMs / 1000} s, so Pawl stopped it.` };
  let excuses = 0;
  const silence = setTimeout(() => excuses === 0 && interrupt(hung), Math.min(idleMs, LONGEST_TIMER_MS));
  const onSign = (): void => void (over.signal.aborted || silence.refresh());
  const onAbort = (): void => interrupt(ABORTED);
  signal.addEventListener("abort", onAbort);

  function end(): void {
    over.abort();
    clearTimeout(silence);
    signal.removeEventListener("abort", onAbort);
  }

  function excuse<Result>(waiting: Promise<Result>): Promise<Result> {
    excuses++;
    return waiting.finally(() => {
      excuses--;
      onSign();
    });
  }

  return { interrupted, over: over.signal, interrupt, onSign, excuse, end };
}
