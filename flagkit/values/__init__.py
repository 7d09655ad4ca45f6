"""The public value types, such as `Secret` and `Quantity`. They know nothing of loading.

Pickles hold the names of these modules, so a public type must stay in the module where it is.
"""

# Kubernetes' patterns for names. Selectors and the names of a resource are made of them.
LABEL_VALUE = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
