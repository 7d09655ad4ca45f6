pod_cidr: "10.100.0.0/14"
kubernetes_version: "1.34"
tags:
  scope: ci
  team: infra
pools:
- name: system
  vm_size: Standard_D4s_v3
  disk_size: "150Gi"
  min_count: 2
  max_count: 3
  max_surge: 1
  zones:
  - "1"
  - "2"
  labels: {}
  taints: []
- name: agents
  vm_size: Standard_D16ads_v5
  disk_size: "600Gi"
  min_count: 0
  max_count: 45
  max_surge: "10%"
  zones: []
  labels:
    role: agents
  taints:
  - "example.io/agents=true:NoSchedule"
