purpose: Design and build a first product, short of running it.
keywords: [mvp, minimum viable, minimal viable, first product]
depth: standard
test_floor: 80
guidance: >-
  This is a first product: the fewest features that someone could really use, each built soundly. Put off whatever
  can wait for its first users. Tests should reach 80% of the lines.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - intent-capture
  - feasibility
  - scope-definition
  - rough-mockups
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
  - ci-pipeline
