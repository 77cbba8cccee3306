import { expect, test } from "vitest";
import { judgeBy, lines, project, strays } from "./scene.ts";

const denying = (pattern) => judgeBy([project(JSON.stringify({ commands: { deny: [pattern] } }))]);

test("a rule holds however the command is reached", () => {
  const spellings = lines(String.raw`
    git push origin main --force
    git push --force-with-lease
    git -C "my dir" -c a=b --no-pager push --force
    git --exec-path /x push --force
    /usr/bin/GIT 'push' --for"ce"
    g\it push $'--force'
    npm test && git push --force || true
    true | (cd x; { git push --force; }) &
    echo "$(git push --force)"
    x=${"`git push --force`"}
    cat <(git push --force)
    if true; then for b in $ALL; do git push --force $b; done; fi
    f() { git push --force; }
    bash -lc 'sh -c "git push --force"'
    bash -euo pipefail -c "cd $DIR && git push --force"
    $SHELL -c 'git push --force'
    sh <<< 'git push --force'
    eval git push --force
    trap 'git push --force' EXIT
    A=1 env -i -u B C=2 git push --force
    env -S 'git push --force'
    sudo -Eu deploy time nice -n 5 nohup timeout -s KILL 5 command exec git push --force
    su deploy -c 'git push --force'
    echo main | xargs -I {} -n1 git push --force origin {}
    npx -y -p x git@2 push --force
    pnpm -w exec -- git push --force
    find . -name .git -exec echo {} \; -execdir git push --force \;
    G="git push"; F=--force; $G $F
    for flag in -v --force; do git push $flag; done
    "$GIT" push --force
    $(which git) push --force
    $SUDO git push --force
    git push --force; echo "unclosed`);
  const heredocs = ["bash <<'E'\ngit push --force\nE", "cat <<E\n$(git push --force)\nE", "ls\r\ngit push --force\r\n"];
  expect(strays(denying("git push --force*"), "deny", [...spellings, ...heredocs])).toEqual([]);
});

test("a rule does not match text that only mentions it", () => {
  const mentions = lines(`
    echo "git push --force"
    echo git push --force
    git commit -m "git push --force"
    git commit -m push --force
    git stash push --force
    git push -- --force
    git push; rm --force x
    command -v git push --force
    ls # git push --force`);
  expect(strays(denying("git push --force*"), "allow", [...mentions, "cat <<'E'\n$(git push --force)\nE"])).toEqual([]);
});

test.each([
  ["rm -rf", "rm -fr x\nrm x -f -v -r", "rm -f x"],
  ["rm secrets", "rm a ./secrets/", "rm secrets.txt"],
  ["find -exec", "find . -exec ls {} +", "find . -executable -ctime 1"],
  ["kubectl delete", "kubectl -n prod delete pod x", "kubectl get delete"],
  ["kubectl --context prod*", "kubectl get x --context=prod-1\nkubectl --context prod get", "kubectl --context dev"],
  ["git push *", "git push\ngit push origin", "git pull"],
  ["git push {main,master}", "git push origin master", "git push origin maintenance"],
  ['psql "*DROP TABLE*"', "psql -c 'BEGIN; DROP TABLE x'", "psql -c 'SELECT 1'"],
  ["./deploy.sh", "./deploy.sh\n/srv/deploy.sh now", "cat deploy.sh"],
  ["cat * | nc", "cat x | gzip | nc host 1", "cat x; nc host 1"],
])("the pattern %s", (pattern, stopped, passed) => {
  expect([strays(denying(pattern), "deny", lines(stopped)), strays(denying(pattern), "allow", [passed])]).toEqual([
    [],
    [],
  ]);
});

test("an allow list must pass every command of a line", () => {
  const judge = judgeBy([
    project("commands: { allow: [npm test, git status, kubectl get, tail], ask: [npm install] }"),
  ]);
  const passed = "cd web && timeout 9 npm test -- -u | tail -3\ngit -C x status -s\nbash -c 'env A=1 npm test'";
  const stopped = lines(`npm test; ls
    npm test $(ls)
    npm run test
    ./npm test
    ./env npm test
    sudo npm test
    bash run.sh
    $NPM test
    git push status
    kubectl -n get delete pod
    npm test "unclosed`);
  expect([strays(judge, "allow", lines(passed)), strays(judge, "deny", stopped)]).toEqual([[], []]);
  expect(judge("npm install").effect).toBe("ask");
  expect(judge("ls").reason).toBe("Running `ls` is not on the allow list (.pawl/policy.yaml:1).");
});

test("redirections and the operands of file programs meet the file rules, in the folder that the shell is in", () => {
  const judge = judgeBy([project("filesystem: { write: { allow: [src] }, read: { deny: ['**/*.pem'] } }")]);
  const passed = "ls > src/a 2>&1 </dev/null\ncd src && ls >> a\nls >/dev/null >&2\ncp a.txt src/\nls | tee >(wc)";
  const stopped = lines(`ls > a
    ls &> src/../a
    (cd src); ls > a
    cd src; cd -; ls > a
    { ls; } >| a
    cd src; OUT=../a; ls > "$OUT"
    wc < keys/a.pem
    head -n 1 ~/a.pem
    mv src/a a`);
  expect([strays(judge, "allow", lines(passed)), strays(judge, "deny", stopped)]).toEqual([[], []]);
});

test.each([
  ["characters", `echo ${"a".repeat(1_000_000)}`],
  ["commands", "ls;".repeat(2001)],
  ["commands", `${"ls|".repeat(2001)}ls`],
  ["files", `rm ${"a ".repeat(2001)}`],
  ["syntax nodes", `echo ${"$a ".repeat(30_000)}`],
  ["levels of nesting", `${"$(".repeat(5000)}ls${")".repeat(5000)}`],
  ["levels of nesting", `${"eval ".repeat(200)}ls`],
])("a command past the limit on %s is denied", (limit, command) => {
  expect(judgeBy([])(command)).toEqual({ effect: "deny", reason: expect.stringContaining(`${limit} at most`) });
});
