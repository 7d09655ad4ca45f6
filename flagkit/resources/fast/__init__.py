"""The fast way to read a resource: a Python function is written for each class, and compiled.

It words no problem. It takes the values that are plainly right, and hands any other value to its
kind. If anything is wrong, it gives up, and the whole resource is read again by the steps in
`load/`, which know where each value stands. That is called the wording way.

| File | Job |
| --- | --- |
| `objects.py` | Writes the function for a class: its keys, nulls and defaults |
| `values.py` | Writes the lines for one value of some kind |
| `code.py` | Collects the functions, and compiles them |
| `attempt.py` | What those functions call while they run |
"""
