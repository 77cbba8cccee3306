/** An action past a limit of the evaluator, which denies it. The message states the limit. */
export class TooLarge extends Error {}
