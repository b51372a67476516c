// Splits a text file into paragraphs and words, with ICU. All strings are UTF-8.
#pragma once

#include <string>
#include <vector>

struct Paragraph {
  int line;
  std::string text;  ///< One line, with no control characters.
};

/// Blank lines separate paragraphs. If there are no such lines, each line is a paragraph. Throws if the file
/// is not text.
std::vector<Paragraph> read_paragraphs(const std::string& path);

/// Returns the words, normalised so that equal words are equal strings whatever their case and however their
/// accents are encoded.
std::vector<std::string> words_in(const std::string& text);

/// Replaces each control character with a question mark.
std::string without_controls(const std::string& text);

/// Shortens `text` to at most `length` characters.
std::string excerpt(const std::string& text, int length);
