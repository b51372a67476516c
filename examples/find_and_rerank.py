"""Finds the nearest texts by their vectors, and lets a reranker choose among those."""

import raglan

if __name__ == "__main__":
    query = "where did the kitten rest"
    texts = ["It rained all day.", "The cat slept on the mat.", "A dog ran in the park."]

    encoder = raglan.Encoder.load("all-MiniLM-L6-v2")  # Or a folder.
    cosines = encoder.encode_document(texts) @ encoder.encode_query(query)  # NumPy arrays.
    nearest = [texts[row] for row in cosines.argsort()[-2:]]

    reranker = raglan.Encoder.load("cross-encoder/ms-marco-MiniLM-L6-v2")
    print(reranker.rank(query, nearest, return_documents=True)[0]["text"])
