# Written by flagkit, checksum 22ca1eefa8360c06
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Application
    plural: applications
    singular: application
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: "An application, whose workload is a ConfigMap."
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "An application, whose workload is a ConfigMap."
            type: object
            properties:
              data:
                description: "The content of the workload."
                type: object
                additionalProperties:
                  type: string
                default: {}
              revisionLimit:
                description: "Revisions to keep, in place of the operator's own limit."
                type: integer
                format: int64
                minimum: 1
            default: {}
          status:
            description: "What the operator last made of the spec."
            type: object
            properties:
              observedGeneration:
                description: "The generation that this status is about."
                type: integer
                format: int64
              revision:
                description: "The revision that was applied, unless the spec has problems."
                type: integer
                format: int64
              problems:
                description: "What is wrong with the spec. The workload stays as it was until that is mended."
                type: array
                items:
                  type: string
                default: []
            x-kubernetes-preserve-unknown-fields: true
