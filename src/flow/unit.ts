export const UNIT_KINDS = ["service", "spec", "ui", "packaging", "library"] as const;

export type UnitKind = (typeof UNIT_KINDS)[number];

/** A separately built part of the work. */
export interface Unit {
  name: string;
  /** Without one, it owes every document. */
  kind?: UnitKind;
  dependsOn: string[];
  /** The requirements that it must meet. */
  ids: string[];
}
