"""The public value types, and the text forms of numbers and times. They know nothing of loading.

Pickles hold the names of these modules, so a public type must stay in the module where it is.
"""
