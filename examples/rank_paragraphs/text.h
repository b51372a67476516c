// From a file's bytes to paragraphs and words.
#pragma once

#include <string>
#include <vector>

/// Reads UTF-8, UTF-16 or UTF-32, and anything else as Windows-1252. Throws if it is not text.
std::wstring read_text(const std::string& path);
std::wstring decode(const std::string& bytes);

struct Paragraph {
  int line;
  std::wstring text;
};

/// Blank lines part paragraphs. Where none does, each line is one.
std::vector<Paragraph> paragraphs_in(const std::wstring& text);

/// Runs of letters and digits, in lower case. In a script without spaces, each character is a word.
std::vector<std::wstring> words_in(const std::wstring& text);

/// At most `length` characters, as UTF-8 on one line, with nothing that a terminal would obey.
std::string excerpt(const std::wstring& text, std::size_t length);
