import type { Declaration } from "./declaration.ts";

export const POLICY: Declaration[] = [];
