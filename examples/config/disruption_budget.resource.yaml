apiVersion: policy.example.com/v1
kind: Budget
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
    matchExpressions:
      - {key: tier, operator: In, values: [frontend, canary]}
  expectedPods: 7
  minAvailable: 50%
