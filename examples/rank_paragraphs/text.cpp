#include "text.h"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "tools/text/decode.h"

namespace {

constexpr std::size_t max_file_bytes = 256 << 20;

std::string utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

std::string read_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::string chunk(1 << 16, 0); file; bytes.append(chunk, 0, file.gcount())) {
    if (bytes.size() > max_file_bytes) throw std::runtime_error(path + " is over the limit of 256 MB");
    file.read(chunk.data(), std::ssize(chunk));
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return bytes;
}

std::vector<Paragraph> lines_with_text(const icu::UnicodeString& text) {
  std::vector<Paragraph> lines;
  icu::UnicodeString line;
  for (int i = 0, number = 1; i <= text.length(); ++i) {
    const char16_t c = i < text.length() ? text[i] : u'\n';
    if (c == '\n' || (c == '\r' && text[i + 1] != '\n')) {
      if (line.trim().length() > 0) lines.push_back({number, utf8(line)});
      line.remove();
      ++number;
    } else if (u_isgraph(c) != 0 || U16_IS_SURROGATE(c)) {
      line.append(c);
    } else if (line[line.length() - 1] != ' ') {
      line.append(u' ');
    }
  }
  return lines;
}

}  // namespace

std::vector<Paragraph> read_paragraphs(const std::string& path) {
  const auto text = icu::UnicodeString::fromUTF8(raglan::text::decode(read_bytes(path)));
  if (text.indexOf(u'\0') >= 0) {
    throw std::runtime_error(path + " is not a text file: it has null characters");
  }
  const std::vector<Paragraph> lines = lines_with_text(text);
  std::vector<Paragraph> paragraphs;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i > 0 && lines[i].line == lines[i - 1].line + 1) {
      paragraphs.back().text += ' ' + lines[i].text;
    } else {
      paragraphs.push_back(lines[i]);
    }
  }
  return paragraphs.size() > 1 ? paragraphs : lines;
}

std::vector<std::string> words_in(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::Normalizer2* const folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  static const std::unique_ptr<icu::BreakIterator> breaks(icu::BreakIterator::createWordInstance("", status));
  if (folding == nullptr || breaks == nullptr) throw std::runtime_error("ICU cannot find its data");

  const icu::UnicodeString folded = folding->normalize(icu::UnicodeString::fromUTF8(text), status);
  breaks->setText(folded);
  std::vector<std::string> words;
  for (int start = 0, end = breaks->next(); end != icu::BreakIterator::DONE;
       start = end, end = breaks->next()) {
    if (breaks->getRuleStatus() != UBRK_WORD_NONE) {
      words.push_back(utf8(folded.tempSubStringBetween(start, end)));
    }
  }
  return words;
}

std::string without_controls(const std::string& text) {
  icu::UnicodeString shown = icu::UnicodeString::fromUTF8(text);
  for (int i = 0; i < shown.length(); ++i) {
    if (u_iscntrl(shown[i]) != 0) shown.setCharAt(i, u'?');
  }
  return utf8(shown);
}

std::string excerpt(const std::string& text, int length) {
  const auto whole = icu::UnicodeString::fromUTF8(text);
  if (whole.countChar32() <= length) return text;
  return utf8(whole.tempSubString(0, whole.moveIndex32(0, length - 3))) + "...";
}
