"""`raglan.Encoder`, its tokenizer and model files, and the command line `python -m raglan`.

Importing `raglan` loads only `encoder` and `inputs`. The other modules are imported on first use.
"""
