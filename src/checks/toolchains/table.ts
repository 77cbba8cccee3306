import { BARE_PYTHON, PYTHON } from "./python.ts";
import { has, mentions, type RootView, type Row } from "./row.ts";

const folder = ".pawl-deps";

/** Java reads neither HOME nor the proxy variables. */
const JAVA_OPTIONS = `\${HTTPS_PROXY:+-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=\${HTTPS_PROXY##*:}}`;
const GRADLE_FETCH =
  "allprojects { tasks.register('fetchDependencies') { doLast { project.configurations.findAll { it.canBeResolved }.each { it.incoming.artifactView { lenient(true) }.files.files } } } }";

/** Every toolchain but Node's, whose commands come from its manifests' scripts. */
export const ROWS: Row[] = [
  ...PYTHON,
  {
    language: "go",
    program: "go",
    howToGet: "Install Go",
    manifest: /^go\.mod$/,
    nests: true,
    folder,
    inputs: /(?:^|\/)go\.(?:mod|sum|work|work\.sum)$/,
    env: 'export GOMODCACHE="$DEPS/modules" GOFLAGS="-modcacherw -buildvcs=false"',
    offline: "export GOPROXY=off",
    commands: (root) => ({
      setup: /^\s*require\b/m.test(root.text("go.mod")) && !has(root, /^vendor\/modules\.txt$/) && "go mod download",
      build: "go build ./...",
      test: has(root, /_test\.go$/) && "go test ./...",
      lint: has(root, /\.go$/) && "go vet ./...",
    }),
  },
  {
    language: "rust",
    program: "cargo",
    howToGet: "Install Rust with rustup",
    manifest: /^Cargo\.toml$/,
    folder,
    inputs: /(?:^|\/)(?:Cargo\.(?:toml|lock)|rust-toolchain(?:\.toml)?|\.cargo\/config(?:\.toml)?)$/,
    blanks: /\.rs$/,
    env: 'export CARGO_HOME="$DEPS" CARGO_NET_RETRY=1',
    offline: "export CARGO_NET_OFFLINE=true",
    prepare: 'printf %s "$PAWL_CARGO_SETTINGS" >"$DEPS/config.toml"',
    commands: (root) => ({
      setup:
        mentions(root, /Cargo\.toml$/, /dependencies(?:\.[^\]]+)?\]\s*\n(?:\s*#.*\n)*\s*[\w"]/) &&
        `cargo fetch${has(root, /^Cargo\.lock$/) ? " --locked" : ""}`,
      build: "cargo build --workspace",
      test: "cargo test --workspace --no-fail-fast",
      lint:
        (has(root, /^\.?clippy\.toml$/) || /lints\.clippy/.test(root.text("Cargo.toml"))) &&
        "cargo clippy --workspace --all-targets",
      types: "cargo check --workspace --all-targets",
    }),
  },
  {
    language: "java",
    program: "mvn",
    howToGet: "Install Maven",
    manifest: /^pom\.xml$/,
    folder,
    inputs: /(?:^|\/)(?:pom\.xml|\.mvn\/[^/]+)$/,
    // Surefire fetches its provider only when it has a test to run.
    written: ({ files }) =>
      Object.fromEntries(
        files
          .filter((file) => /(?:^|\/)pom\.xml$/.test(file))
          .map((pom) => [pom.replace(/pom\.xml$/, "src/test/java/FetchTest.java"), "public class FetchTest {}"]),
      ),
    env: `mvn() { MAVEN_OPTS="${JAVA_OPTIONS}" command mvn -Dmaven.repo.local="$DEPS/repository" \${SETTINGS:+-s "$SETTINGS"} $OFFLINE "$@"; }`,
    offline: 'OFFLINE=-o; [ ! -f "$DEPS/settings.xml" ] || SETTINGS="$DEPS/settings.xml"',
    prepare: 'SETTINGS="$DEPS/settings.xml"; printf "<settings>%s</settings>" "$PAWL_MAVEN_MIRRORS" >"$SETTINGS"',
    commands: () => ({ setup: "mvn -B test", build: "mvn -B compile", test: "mvn -B test --fail-at-end" }),
  },
  {
    language: "java",
    program: "java",
    howToGet: "Install a JDK",
    manifest: /^(?:build|settings)\.gradle(?:\.kts)?$/,
    folder,
    inputs:
      /\.gradle(?:\.kts)?$|(?:^|\/)(?:gradlew|gradle\.(?:properties|lockfile)|(?:gradle|buildSrc|build-logic)\/.+)$/,
    env: `export GRADLE_USER_HOME="$DEPS" GRADLE_OPTS="-Dorg.gradle.daemon=false ${JAVA_OPTIONS}"`,
    prepare: `mkdir -p "$DEPS/init.d" && echo "${GRADLE_FETCH}" >"$DEPS/init.d/fetch.gradle"`,
    commands: (root) => {
      const gradle = has(root, /^gradlew$/) ? "sh gradlew" : "gradle";
      return {
        setup: `${gradle} fetchDependencies`,
        build: `${gradle} --offline assemble`,
        test: `${gradle} --offline --continue test`,
      };
    },
  },
  {
    language: "dotnet",
    program: "dotnet",
    howToGet: "Install the .NET SDK",
    manifest: /\.(?:slnx?|[cf]sproj)$/,
    folder,
    inputs: /\.(?:slnx?|[cf]sproj|props|targets)$|(?:^|\/)(?:nuget\.config|global\.json|packages\.lock\.json)$/i,
    env: 'export NUGET_PACKAGES="$DEPS/packages" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 NuGetAudit=false',
    commands: () => ({ setup: "dotnet restore", build: "dotnet build", test: "dotnet test" }),
  },
  {
    language: "make",
    program: "make",
    howToGet: "Install make",
    manifest: /^(?:GNUm|[Mm])akefile$/,
    lastResort: true,
    folder,
    commands: (root) => ({
      build: target(root, "build"),
      test: target(root, "test") || target(root, "check"),
      lint: target(root, "lint"),
      types: target(root, "typecheck"),
    }),
  },
  BARE_PYTHON,
];

function target(root: RootView, name: string): string | false {
  return mentions(root, /^(?:GNUm|[Mm])akefile$/, new RegExp(`^${name} *:(?!=)`, "m")) && `make ${name}`;
}
