purpose: Change the structure of code and keep its behaviour.
keywords:
  - refactor
  - refactors
  - refactoring
  - restructure
  - reorganize
  - reorganise
  - clean up
  - simplify
  - untangle
  - tech debt
  - technical debt
  - refaktorisieren
  - refactoriser
  - refactorizar
  - refatorar
  - рефакторинг
  - リファクタ
  - 重构
  - 리팩터링
  - 리팩토링
existing_code: true
depth: minimal
skeleton: off
guidance: >-
  This is a refactoring. No caller may be able to tell: results, errors, order and public names stay as they are,
  oddities included. Where no test pins the behaviour that you will move, first add one that passes on the old
  code. Report a bug that you find; do not mend it.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - reverse-engineering
  - requirements-analysis
  - functional-design
  - code-generation
  - build-and-test
  - deployment-pipeline
  - deployment-execution
