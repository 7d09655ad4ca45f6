# Written by flagkit, checksum a8f676ff5bffbfd3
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
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Reason
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
    - name: Revision
      type: integer
      jsonPath: ".status.revision"
    - name: Message
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      priority: 1
    - name: Age
      type: date
      jsonPath: ".metadata.creationTimestamp"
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
              revision:
                description: "The revision that was applied, unless the spec has problems."
                type: integer
                format: int64
              conditions:
                description: "`Ready` says whether the spec was applied. If not, the workload stays as it was."
                type: array
                items:
                  description: "One aspect of a resource's state."
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      description: "The aspect, such as `Ready`."
                      type: string
                      maxLength: 316
                      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$"
                    status:
                      description: "Whether it holds."
                      type: string
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                    reason:
                      description: "Why, as one word for programs, such as `InvalidSpec`."
                      type: string
                      minLength: 1
                      maxLength: 1024
                      pattern: "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"
                    message:
                      description: "Why, for people. It may be empty."
                      type: string
                      maxLength: 32768
                    lastTransitionTime:
                      description: "When the status last changed."
                      type: string
                      format: date-time
                    observedGeneration:
                      description: "The generation of the resource that this is about."
                      type: integer
                      format: int64
                      minimum: 0
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
                default: []
            x-kubernetes-preserve-unknown-fields: true
