purpose: Requirements, code and tests, with no design or reviews.
keywords: [express mode, express profile, quick and dirty]
depth: minimal
sensors: off
learnings: off
summary_confirmation: off
plan_approval: off
skeleton: off
review_cap: none
guidance: >-
  This is a small, well-understood change, and no reviewer follows you. Write the least that says what will be
  done, and check your own work.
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
  - observability-setup
