"""`raglan.Encoder` and `raglan.Tokenizer`, the files of their models, and the command `python -m raglan`.

The modules that read files or use the hub are imported on first use, because most programs never load a
model.
"""
