/** One thing that `pawl doctor` looked at. A pass speaks for that thing alone. */
export interface Diagnosis {
  name: string;
  status: "pass" | "fail" | "not_verified";
  detail: string;
  /** Every failure has one. */
  cure?: string;
}
