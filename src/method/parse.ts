import * as z from "zod/mini";
import { NAMING_RULE, names, oneOf, SAFE_NAME, switchesIn, switchFields } from "./fields.ts";
import { artifactsOf, DEPTHS, type Method, type Profile, type StageDefinition, type Switches } from "./method.ts";
import { BAD_METHOD, frontMatter, methodFault } from "./method-file.ts";
import { parseStage } from "./parse-stage.ts";
import { requireYaml, type Source } from "./read-yaml.ts";
import { firstFault } from "./validate.ts";

/** The folders of a method, and how the files in each may end. */
const METHOD_FOLDERS = {
  jobs: ["md"],
  roles: ["md"],
  strategies: ["md"],
  stages: ["md"],
  templates: ["md"],
  profiles: ["yaml", "yml"],
};

type Folder = keyof typeof METHOD_FOLDERS;

const FIXED_NAMES: Partial<Record<Folder, readonly string[]>> = {
  jobs: ["author", "contribute", "review"],
  strategies: DEPTHS,
};

const DEFAULT_SWITCHES: Switches = {
  sensors: true,
  learnings: true,
  summaryConfirmation: true,
  planApproval: true,
  collaborators: false,
  skeleton: true,
  reviewCap: "adversarial",
  guardPolicy: "off",
};

const roleSchema = z.strictObject({ viewpoint: z.optional(z.string()) });

const profileSchema = z.strictObject({
  purpose: z.string(),
  keywords: names,
  outranks: names,
  existing_code: z._default(z.boolean(), false),
  depth: oneOf(DEPTHS),
  test_strategy: z.optional(oneOf(DEPTHS)),
  pace: z._default(oneOf(["checkpoint", "stage"]), "checkpoint"),
  test_floor: z.optional(z.number().check(z.gt(0), z.lte(100))),
  regression_test: z._default(z.boolean(), false),
  ...switchFields,
  guidance: z._default(z.string(), ""),
  stages: z.array(z.string()).check(z.minLength(1, "List the stages that it takes.")),
  keeps: names,
});

/** Pure. A file's path ends in `<folder>/<name>.<ending>`. Each takes the place of its namesake in `base`. */
export function parseMethod(files: Source[], base?: Method): Method {
  const sources = sourcesByName(files);
  const each = <Value>(folder: Folder, read: (name: string, source: Source) => Value): Record<string, Value> =>
    Object.fromEntries(
      [...sources].flatMap(([key, source]) => {
        const [own, name = ""] = key.split("/");
        return own === folder ? [[name, read(name, source)]] : [];
      }),
    );
  const whole = (_: string, { text }: Source): string => text.trim();
  const viewpoints = { ...base?.viewpoints };
  const roles = each("roles", (name, source) => {
    const { fields, body } = frontMatter(roleSchema, source);
    viewpoints[name] = fields.viewpoint ?? viewpoints[name] ?? `the ${name.replaceAll("-", " ")} role`;
    return body.trim();
  });
  const ordered = Object.values({ ...structuredClone(base?.stages), ...each("stages", parseStage) }).sort(byNumber);
  each("templates", (id, source) => {
    const artifact = ordered.flatMap(artifactsOf).find((one) => one.id === id);
    if (!artifact) throw methodFault(source, `No stage produces "${id}".`, "Name the file after a document's id.");
    artifact.template = `${source.text.trim()}\n`;
  });
  const slugs = ordered.map(({ slug }) => slug);
  const profiles = Object.values({ ...base?.profiles, ...each("profiles", parseProfile) }).map((profile) => ({
    ...profile,
    stages: [...new Set(profile.stages)].sort((a, b) => slugs.indexOf(a) - slugs.indexOf(b)),
  }));
  const method: Method = {
    jobs: { ...base?.jobs, ...each("jobs", whole) },
    roles: { ...base?.roles, ...roles },
    viewpoints,
    strategies: { minimal: "", standard: "", comprehensive: "", ...base?.strategies, ...each("strategies", whole) },
    stages: Object.fromEntries(ordered.map((stage) => [stage.slug, stage])),
    profiles: Object.fromEntries(profiles.map((profile) => [profile.name, profile])),
  };
  // Pawl's own files are checked with any override, and so by its tests. A run without one is spared the time.
  const fault = base && firstFault(method, base);
  if (!fault) return method;
  // Where two files are at odds, the one that was just read is the one that its user can mend.
  const [blamed] = fault.files.flatMap((key) => sources.get(key) ?? []);
  throw methodFault(blamed ?? files[0] ?? { file: "method", text: "" }, fault.problem, fault.fix, fault.near);
}

function sourcesByName(files: Source[]): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const { file, text } of files) {
    const source = { file, text: text.replace(/\r\n?/g, "\n") };
    const [, folder = "", name = "", ending = ""] = /([^/]+)\/([^/]+)\.([^./]+)$/.exec(file.toLowerCase()) ?? [];
    const endings = Object.entries(METHOD_FOLDERS).find(([known]) => known === folder)?.[1];
    const fixed = FIXED_NAMES[folder as Folder];
    const key = `${folder}/${name}`;
    if (!endings?.includes(ending)) {
      const places = Object.entries(METHOD_FOLDERS).map(([known, [usual]]) => `${known}/*.${usual}`);
      throw methodFault(source, "A method has no such file.", `Remove it, or make it one of: ${places.join(", ")}.`);
    }
    if (!SAFE_NAME.test(name)) throw methodFault(source, `"${name}" cannot be a name.`, NAMING_RULE);
    if (fixed && !fixed.includes(name)) throw methodFault(source, "Nothing reads it.", `Use: ${fixed.join(", ")}.`);
    if (!text.trim()) throw methodFault(source, "It is empty.", "Fill it in or remove it.");
    if (sources.has(key)) throw methodFault(source, `${sources.get(key)?.file} has that name too.`, "Remove one.");
    sources.set(key, source);
  }
  return sources;
}

function parseProfile(name: string, source: Source): Profile {
  const fields = requireYaml(profileSchema, source, BAD_METHOD);
  const { purpose, depth, pace, guidance, stages, keeps, outranks } = fields;
  return {
    ...{ name, purpose, depth, pace, guidance, stages, keeps, outranks },
    keywords: fields.keywords.map((word) => word.normalize("NFKC").trim().toLowerCase()).filter(Boolean),
    existingCode: fields.existing_code,
    testStrategy: fields.test_strategy ?? depth,
    testFloor: fields.test_floor,
    regressionTest: fields.regression_test,
    switches: { ...DEFAULT_SWITCHES, ...switchesIn(fields) },
  };
}

/** 2.3 comes before 2.3.1, and 2.9 before 2.10. */
function byNumber(a: StageDefinition, b: StageDefinition): number {
  const [left, right] = [a, b].map(({ number }) => number.replace(/\d+/g, (digits) => digits.padStart(9, "0")));
  return left === right ? 0 : String(left) < String(right) ? -1 : 1;
}
