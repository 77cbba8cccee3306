purpose: "Teach the method: every stage after ideation, with a stop at each."
keywords: [workshop exercise, workshop session, training exercise, training session, hands-on lab]
depth: standard
test_strategy: minimal
pace: stage
review_cap: advisory
guidance: >-
  People are following this work to learn the method. Prefer the plain solution to the clever one, and give each
  choice its reason in a sentence.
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
  - ci-pipeline
  - deployment-pipeline
  - environment-provisioning
  - deployment-execution
  - observability-setup
  - incident-response
  - performance-validation
  - feedback-optimization
