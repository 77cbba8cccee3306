purpose: Design, write and roll out a change to infrastructure.
keywords:
  - infra
  - infrastructure
  - terraform
  - opentofu
  - cloudformation
  - pulumi
  - aws cdk
  - helm chart
  - kubernetes cluster
  - kubernetes manifests
  - k8s cluster
  - k8s manifests
  - ansible
  - vpc
  - ci pipeline
  - ci/cd
  - infrastruktur
  - infraestructura
  - инфраструктура
  - インフラ
  - 基础设施
  - 인프라
depth: standard
test_floor: 80
guidance: >-
  This is a change to infrastructure, with no application code in it. Everything is declared in files and safe to
  apply twice. Say plainly what would be replaced or destroyed, and the way back. Apply nothing yourself.
stages:
  - workspace-scaffold
  - workspace-detection
  - state-init
  - practices-discovery
  - requirements-analysis
  - nfr-requirements
  - nfr-design
  - infrastructure-design
  - ci-pipeline
  - deployment-pipeline
  - environment-provisioning
  - deployment-execution
  - observability-setup
keeps: [deployment-pipeline, observability-setup]
