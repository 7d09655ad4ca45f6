# An image with Python, flagkit, requirements.txt, and this example's Python files in /app.
image: revision-pruner:0.1.0

workers: 2 # a flag
requestTimeout: "" # a variable; blank leaves it unset

# The config file, which the operator follows. values.schema.json checks this part.
configDir: /etc/revision-pruner
config:
  revisionLimit: 10
  applyOnceOnly: "off"
  resyncPeriod: 30s
