purpose: Find the cause of one defect, mend it and keep it mended.
keywords:
  - bug
  - bugs
  - bugfix
  - fix
  - fixes
  - broken
  - breaks
  - crash
  - crashes
  - regression
  - wrong
  - wrongly
  - incorrect
  - incorrectly
  - fails
  - failing
  - lose
  - loses
  - throws
  - hangs
  - does not work
  - "doesn't work"
  - no longer
  - fehler
  - bogue
  - corriger
  - corregir
  - corrigir
  - исправить
  - ошибка
  - バグ
  - 不具合
  - 修正
  - 修复
  - 버그
existing_code: true
depth: minimal
learnings: off
summary_confirmation: off
skeleton: off
review_cap: advisory
regression_test: true
guidance: >-
  This is a bug fix. What counts is the cause, not the symptom: where it lies and what else it reaches.
  The fix needs a regression test, at the lowest level that shows the fault, which fails without it.
  Everything else stays as it is.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - reverse-engineering
  - requirements-analysis
  - code-generation
  - build-and-test
  - deployment-pipeline
  - deployment-execution
