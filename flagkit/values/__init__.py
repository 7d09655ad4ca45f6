"""The public value types, such as `Secret` and `Quantity`. They know nothing of loading.

Pickles hold the names of these modules, so a public type must stay in the module where it is.
"""
