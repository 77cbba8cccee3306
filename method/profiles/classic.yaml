purpose: Specify, design and build in units, with no ideation or operation.
depth: standard
summary_confirmation: off
skeleton: off
review_cap: advisory
guidance: >-
  The idea is settled, so do not reopen whether to build it. Specify, design and build what the task asks, and keep
  the design as small as the task is.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - reverse-engineering
  - practices-discovery
  - requirements-analysis
  - user-stories
  - refined-mockups
  - domain-design
  - units-generation
  - contract-design
  - delivery-planning
  - functional-design
  - nfr-requirements
  - nfr-design
  - infrastructure-design
  - code-generation
  - build-and-test
