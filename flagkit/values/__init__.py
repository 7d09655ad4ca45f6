"""The public value types, such as `Secret` and `Quantity`. They know nothing of loading.

Pickles hold the names of these modules, so a public type must stay in the module where it is.
"""

# These patterns are Kubernetes' own. They stand here because schemas and a resource's names need
# them too, and to import a value type takes longer.
LABEL_VALUE = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
LABEL_KEY = rf"({DNS_LABEL}(\.{DNS_LABEL})*/)?{LABEL_VALUE}"

QUANTITY_PATTERN = (
    r"^([+-]?)([0-9]+(?:\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$"
)
