purpose: Close one vulnerability and keep it closed.
keywords:
  - cve
  - ghsa
  - vulnerability
  - vulnerabilities
  - vulnerable
  - exploit
  - exploitable
  - security fix
  - security patch
  - security bug
  - security hole
  - security issue
  - sql injection
  - command injection
  - prototype pollution
  - xss
  - csrf
  - ssrf
  - path traversal
  - privilege escalation
  - auth bypass
  - sicherheitslücke
  - vulnérabilité
  - vulnerabilidad
  - vulnerabilidade
  - уязвимость
  - 脆弱性
  - 漏洞
  - 취약점
outranks: [bugfix, refactor]
existing_code: true
depth: minimal
skeleton: off
regression_test: true
guidance: >-
  This is a security patch. Close the whole class of fault where it enters, not the one input that was reported,
  and look for the same mistake nearby. It needs a regression test that fails without it, and one showing that
  honest use still works. Put no real secret in any file.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - reverse-engineering
  - requirements-analysis
  - nfr-requirements
  - code-generation
  - build-and-test
  - deployment-pipeline
  - deployment-execution
