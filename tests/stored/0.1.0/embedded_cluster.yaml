apiVersion: embeddedcluster.replicated.com/v1beta1
kind: Config
metadata:
  name: shop
spec:
  version: "2.10"
  roles:
    controller:
      name: management
      description: ""
      labels:
        example.com/management: "true"
      nodeCount:
        values:
        - 1
        - 3
        - 5
        range: null
    custom:
    - name: web
      description: "Serves the shop"
      labels: {}
      nodeCount:
        values: null
        range:
          min: 2
          max: 10
    - name: batch
      description: ""
      labels: {}
      nodeCount: null
  extensions:
    helm:
      charts:
      - name: ingress-nginx
        order: 1
  unsupportedOverrides:
    k0s: |
      config:
        spec:
          telemetry: {enabled: false}
    builtInExtensions:
    - name: admin-console
      values: |
        images:
          tag: "1.124"
