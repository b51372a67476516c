"""Converts other libraries' arrays, and Python's numbers and lists, to tensors and back.

`dispatch` chooses the conversion for an object of any type. The other modules each know one kind of object,
and none of them imports `dispatch`. A parameter called `name` is the argument's name, for error messages.
"""
