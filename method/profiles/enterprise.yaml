purpose: "Regulated work: every stage in full, with a second opinion and a stop at each."
keywords: [hipaa, pci dss, pci-dss, sox compliance, soc 2, fedramp, regulated industry, enterprise-grade]
depth: comprehensive
pace: stage
collaborators: on
guard_policy: strict
test_floor: 80
guidance: >-
  This work will be audited by someone who was not there. Give the reason for each decision and the source of each
  figure, and say where regulated data goes. Tests should reach 80% of the lines.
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
