"""Classifies a text, finds its entities, and answers a question about it."""

import raglan

if __name__ == "__main__":
    text = "Ada Lovelace wrote a wonderful program in London in 1843."

    classifier = raglan.Encoder.load("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    print(classifier.classify(text)["label"])  # POSITIVE

    tagger = raglan.Encoder.load("dslim/bert-base-NER")
    print([entity["word"] for entity in tagger.find_entities(text)])  # ['Ada Lovelace', 'London']

    reader = raglan.Encoder.load("distilbert/distilbert-base-cased-distilled-squad")
    print(reader.answer("When was the program written?", text)["answer"])  # 1843
