import { concern } from "./concerns.ts";
import type { Judged } from "./result.ts";

/** A floor that is missed or cannot be measured never blocks, and is never shown as met. */
export function againstFloor(share: number | undefined, floor: number): Judged {
  const unmet = (status: Judged["status"], problem: string, fix: string): Judged => ({
    status,
    advisory: true,
    findings: [],
    concerns: [concern("minor", problem, fix)],
  });
  if (share === undefined) {
    const problem = `Coverage could not be measured, so the floor of ${floor}% of the lines is not verified.`;
    return unmet("not_verified", problem, "Accept that, or give the test runner its coverage tool.");
  }
  const reached = `The tests reach ${share}% of the lines`;
  if (share >= floor) return { status: "pass", findings: [], notes: [`${reached}, and the floor is ${floor}%.`] };
  return unmet("fail", `${reached}, below the floor of ${floor}%.`, "Accept that, or ask for more tests.");
}
