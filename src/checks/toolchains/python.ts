import * as z from "zod/mini";
import { has, mentions, type RootView, type Row } from "./row.ts";

const SETTINGS = /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const REQUIREMENTS = /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:base|dev|development|tests?|testing))?\.txt$/;
const FOR_TESTS = /^(?:dev|tests?|testing|lint|typing)$/;
/** The project is not installed: its source is found through PYTHONPATH, so no copy of it can go stale. */
const THE_PROJECT = /^(?:-e +|--editable[ =])?\.\/?(?:\[.*\])?\s*$/gm;
const DECLARED = ".pawl-requirements.txt";

const groups = z.optional(z.record(z.string(), z.array(z.unknown())));
const pyproject = z.object({
  project: z.optional(
    z.object({
      name: z.optional(z.string()),
      dependencies: z.optional(z.array(z.string())),
      "optional-dependencies": groups,
    }),
  ),
  "dependency-groups": groups,
});

const COMMON = {
  language: "python",
  folder: ".venv",
  forJobs: true,
  inputs:
    /(?:^|\/)(?:pyproject\.toml|(?:uv|poetry)\.(?:lock|toml)|\.python-version)$|(?:requirements|constraints).*\.txt$|\.whl$/,
  env: 'export PATH="$DEPS/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_RETRIES=1 UV_PYTHON_DOWNLOADS=never POETRY_VIRTUALENVS_IN_PROJECT=true',
  offline: `export PYTHONDONTWRITEBYTECODE=1 UV_NO_SYNC=1; [ ! -d "$ROOT/src" ] || export PYTHONPATH="$ROOT/src"`,
} as const;

const PIP: Row = {
  ...COMMON,
  program: "python3",
  howToGet: "Install Python 3 with its venv module",
  manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|tox\.ini|requirements(?:[-_]\w+)?\.txt)$/,
  written: (root) => ({
    ...Object.fromEntries(requirementsOf(root).map((file) => [file, root.text(file).replace(THE_PROJECT, "")])),
    [DECLARED]: declaredBy(root).join("\n"),
  }),
  // Where pip finds pytest on the machine it writes no launcher, and the machine's would not see the dependencies.
  prepare: `python3 -m venv --system-site-packages "$DEPS" && hash -r &&
    printf '#!/bin/sh\\nexec "\${0%%/*}/python3" -m pytest "$@"\\n' >"$DEPS/bin/pytest" && chmod +x "$DEPS/bin/pytest"`,
  commands: (root) => {
    const found = checks(root);
    const files = [...requirementsOf(root), ...(declaredBy(root).length > 0 ? [DECLARED] : [])];
    const tools = Object.values(found).flatMap((command) => /-m (\w+)/.exec(command || "")?.[1] ?? []);
    // Apart from the tools, since one file with hashes makes pip ask for them everywhere.
    const installs = [files.map((file) => `-r ${file}`), [...tools, "pytest-cov"]].filter(({ length }) => length > 0);
    return { setup: installs.map((words) => `python3 -m pip install ${words.join(" ")}`).join(" && "), ...found };
  },
};

export const PYTHON: Row[] = [
  {
    ...COMMON,
    program: "uv",
    howToGet: "Install uv",
    manifest: /^uv\.lock$/,
    commands: (root) => ({ setup: "uv sync --frozen --all-extras --no-install-workspace", ...checks(root) }),
  },
  {
    ...COMMON,
    program: "poetry",
    howToGet: "Install Poetry",
    manifest: /^poetry\.lock$/,
    commands: (root) => ({ setup: "poetry install --no-root --all-extras --no-interaction", ...checks(root) }),
  },
  PIP,
];

/** Test files with no manifest at all. */
export const BARE_PYTHON: Row = { ...PIP, manifest: TEST_FILE, lastResort: true };

function checks(root: RootView): ReturnType<Row["commands"]> {
  const uses = (tool: string): boolean =>
    has(root, new RegExp(`^\\.?${tool}(?:\\.toml|\\.ini)?$`)) ||
    mentions(root, SETTINGS, new RegExp(`^\\[(?:tool[.:])?${tool}\\b`, "m"));
  return {
    test: (has(root, TEST_FILE) || uses("pytest")) && "python3 -m pytest",
    lint: uses("ruff") ? "python3 -m ruff check ." : uses("flake8") && "python3 -m flake8 --extend-exclude .venv",
    types: uses("mypy") && "python3 -m mypy .",
  };
}

function requirementsOf({ files }: RootView): string[] {
  return files.filter((file) => REQUIREMENTS.test(file));
}

/** A pyproject.toml that cannot be read declares nothing, and pytest then names its fault. */
function declaredBy(root: RootView): string[] {
  try {
    const { project, "dependency-groups": grouped } = pyproject.parse(root.toml("pyproject.toml"));
    const extras = [project?.["optional-dependencies"], grouped].flatMap((lists) => Object.entries(lists ?? {}));
    return [...(project?.dependencies ?? []), ...extras.flatMap(([name, list]) => (FOR_TESTS.test(name) ? list : []))]
      .filter((item) => typeof item === "string")
      .filter((item) => !item.startsWith(`${project?.name}[`));
  } catch {
    return [];
  }
}
