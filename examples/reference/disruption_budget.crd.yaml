# Written by flagkit, checksum 76f753742ece2a39
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: budgets.policy.example.com
spec:
  group: policy.example.com
  scope: Namespaced
  names:
    kind: Budget
    plural: budgets
    singular: budget
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: "Say how many pods may be evicted."
        type: object
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "Say how many pods may be evicted."
            type: object
            required:
            - selector
            - expectedPods
            properties:
              selector:
                description: "The pods that the budget covers."
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
                      pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      required:
                      - key
                      - operator
                      properties:
                        key:
                          type: string
                          pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                          maxLength: 317
                        operator:
                          type: string
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                        values:
                          type: array
                          items:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                      x-kubernetes-preserve-unknown-fields: true
                      anyOf:
                      - required:
                        - key
                        - operator
                        maxProperties: 2
                      - required:
                        - key
                        - operator
                        - values
                        maxProperties: 3
                      x-kubernetes-validations:
                      - rule: "(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)"
                        message: "In and NotIn need values, and the other operators take none"
                x-kubernetes-preserve-unknown-fields: true
                anyOf:
                - maxProperties: 0
                - required:
                  - matchLabels
                  maxProperties: 1
                - required:
                  - matchExpressions
                  maxProperties: 1
                - required:
                  - matchLabels
                  - matchExpressions
                  maxProperties: 2
              expectedPods:
                description: "How many of them there should be. A percentage is of this number."
                type: integer
                format: int64
                minimum: 0
              minAvailable:
                description: "The pods that must stay up."
                anyOf:
                - type: integer
                - type: string
                x-kubernetes-int-or-string: true
                minimum: 0
                pattern: "^[0-9]{1,18}%$"
                maxLength: 19
                maximum: 2147483647
              maxUnavailable:
                description: "The pods that may be down."
                anyOf:
                - type: integer
                - type: string
                x-kubernetes-int-or-string: true
                minimum: 0
                pattern: "^[0-9]{1,18}%$"
                maxLength: 19
                maximum: 2147483647
                nullable: true
            x-kubernetes-validations:
            - rule: "!(has(self.minAvailable) && has(self.maxUnavailable))"
              message: "minAvailable cannot be set together with maxUnavailable; keep one"
          status:
            type: object
            required:
            - disruptionsAllowed
            properties:
              disruptionsAllowed:
                description: "How many pods may be evicted now."
                type: integer
                format: int64
            x-kubernetes-preserve-unknown-fields: true
