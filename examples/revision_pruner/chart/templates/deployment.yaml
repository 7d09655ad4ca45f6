apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: {{ .Release.Name }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      enableServiceLinks: false
      containers:
        - name: revision-pruner
          image: {{ .Values.image | quote }}
          command: [python, /app/pruner.py]
          args:
            - --config={{ .Values.configDir }}
            - --concurrent-reconciles={{ .Values.workers }}
          env:
            - name: PRUNER_REQUEST_TIMEOUT
              value: {{ .Values.requestTimeout | quote }}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          volumeMounts:
            # The whole volume: the kubelet never updates a subPath.
            - name: config
              mountPath: {{ .Values.configDir }}
      volumes:
        - name: config
          configMap:
            name: {{ .Release.Name }}
