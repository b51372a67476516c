// From a file's bytes to paragraphs and words, with ICU. All strings are UTF-8.
#pragma once

#include <string>
#include <vector>

struct Paragraph {
  int line;
  std::string text;  ///< On one line, with nothing that a terminal would obey.
};

/// Blank lines part paragraphs. Where none does, each line is one. Throws if the file is not text.
std::vector<Paragraph> read_paragraphs(const std::string& path);

/// In a form in which equal words are equal strings, whatever their case and however their accents are
/// stored.
std::vector<std::string> words_in(const std::string& text);

/// With a question mark for each character that a terminal would obey.
std::string without_controls(const std::string& text);

/// At most `length` characters.
std::string excerpt(const std::string& text, int length);
