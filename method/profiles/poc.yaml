purpose: Show quickly that an idea can work.
keywords: [poc, proof of concept, prototype, spike]
depth: minimal
plan_approval: off
review_cap: advisory
guidance: >-
  This is a proof of concept: the least that shows the idea working from end to end.
  Leave out hardening, options and polish that the task does not ask for.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - intent-capture
  - reverse-engineering
  - requirements-analysis
  - code-generation
  - build-and-test
