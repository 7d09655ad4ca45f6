# Written by flagkit, checksum 044f08033613d6c8
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configs.embeddedcluster.example.com
spec:
  group: embeddedcluster.example.com
  scope: Namespaced
  names:
    kind: Config
    plural: configs
    singular: config
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: "What to install."
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "What to install."
            type: object
            properties:
              version:
                description: "The release to install."
                type: string
                default: latest
              roles:
                type: object
                properties:
                  custom:
                    description: "The other roles."
                    type: array
                    items:
                      description: "What a node is for."
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          description: "The role's name."
                          type: string
                        description:
                          description: "What the installer says of it."
                          type: string
                          default: ""
                        labels:
                          description: "Put on its nodes."
                          type: object
                          additionalProperties:
                            type: string
                          default: {}
                        nodeCount:
                          description: "How many nodes may have the role."
                          type: object
                          properties:
                            values:
                              description: "The allowed counts."
                              type: array
                              items:
                                type: integer
                                format: int64
                            range:
                              description: "The allowed range."
                              type: object
                              properties:
                                min:
                                  description: "The fewest nodes."
                                  type: integer
                                  format: int64
                                  minimum: 0
                                max:
                                  description: "The most nodes."
                                  type: integer
                                  format: int64
                                  minimum: 0
                          x-kubernetes-validations:
                          - rule: "!(has(self.values) && has(self.range))"
                            message: "values cannot be set together with range; keep one"
                    default: []
                  controller:
                    description: "The control plane's role."
                    type: object
                    properties:
                      name:
                        description: "The role's name."
                        type: string
                        default: controller
                      description:
                        description: "What the installer says of it."
                        type: string
                        default: ""
                      labels:
                        description: "Put on its nodes."
                        type: object
                        additionalProperties:
                          type: string
                        default: {}
                      nodeCount:
                        description: "How many nodes may have the role."
                        type: object
                        properties:
                          values:
                            description: "The allowed counts."
                            type: array
                            items:
                              type: integer
                              format: int64
                          range:
                            description: "The allowed range."
                            type: object
                            properties:
                              min:
                                description: "The fewest nodes."
                                type: integer
                                format: int64
                                minimum: 0
                              max:
                                description: "The most nodes."
                                type: integer
                                format: int64
                                minimum: 0
                        x-kubernetes-validations:
                        - rule: "!(has(self.values) && has(self.range))"
                          message: "values cannot be set together with range; keep one"
                    default: {}
                default: {}
              extensions:
                type: object
                properties:
                  helm:
                    description: "Repositories and charts, handed to Helm as they are."
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    default: {}
                default: {}
              unsupportedOverrides:
                type: object
                properties:
                  k0s:
                    description: "A YAML text that patches the k0s configuration."
                    type: string
                    default: ""
                  builtInExtensions:
                    description: "Changes to the add-ons."
                    type: array
                    items:
                      description: "New values for a built-in add-on."
                      type: object
                      required:
                      - name
                      - values
                      properties:
                        name:
                          description: "Which add-on."
                          type: string
                          enum:
                          - admin-console
                          - openebs
                        values:
                          description: "A YAML text, which is merged over the shipped values."
                          type: string
                    default: []
                default: {}
            default: {}
