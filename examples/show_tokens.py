"""Prints each token of a text, beside the characters that it came from."""

import raglan

if __name__ == "__main__":
    text = "Ça déçoit, naïve 東京"
    tokenizer = raglan.Tokenizer.load("sentence-transformers/all-MiniLM-L6-v2")  # Or a folder.
    tokens = tokenizer.tokenize([text], add_special_tokens=False, offsets=True)
    assert tokens.offsets is not None
    for token_id, (begin, end) in zip(tokens.ids[0].tolist(), tokens.offsets[0].tolist(), strict=True):
        print(token_id, tokenizer.token_of(token_id), text[begin:end])  # The first is: 6187 ca Ça
