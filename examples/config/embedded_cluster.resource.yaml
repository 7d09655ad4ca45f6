apiVersion: embeddedcluster.example.com/v1beta1
kind: Config
metadata:
  name: shop
spec:
  version: "2.10"
  roles:
    controller:
      name: management
      nodeCount:
        values: [1, 3, 5]
    custom:
      - name: web
        nodeCount:
          range: {min: 2, max: 10}
  unsupportedOverrides:
    builtInExtensions:
      - name: admin-console
        values: |
          images:
            tag: "1.124"
