import type { Declaration } from "./declaration.ts";

export const FENCE: Declaration[] = [];
