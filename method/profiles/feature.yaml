purpose: Take a sizeable feature from the idea to production.
keywords: [major feature, large feature, full lifecycle, production-ready, production ready, production-grade]
depth: standard
test_floor: 80
guidance: >-
  This feature is meant for production: it must handle bad input and failure, and fit what is already there. Keep
  the design as small as the task is. Tests should reach 80% of the lines.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - intent-capture
  - market-research
  - feasibility
  - scope-definition
  - team-formation
  - rough-mockups
  - approval-handoff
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
  - deployment-pipeline
  - environment-provisioning
  - deployment-execution
  - observability-setup
  - incident-response
  - performance-validation
  - feedback-optimization
