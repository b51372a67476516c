#include "text.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <locale>
#include <optional>
#include <stdexcept>
#include <system_error>

namespace {

constexpr std::size_t max_file_bytes = 256 << 20;
constexpr wchar_t byte_order_mark = 0xfeff;

const std::ctype<wchar_t>& unicode() {
  static const std::locale locale("C.UTF-8");
  return std::use_facet<std::ctype<wchar_t>>(locale);
}

/// Gives nothing if `text` is not valid in the encoding `from`.
template <class To, class From>
std::optional<To> convert(From text, const char* from, const char* to) {
  To result(4 / sizeof(typename To::value_type) * text.size(), 0);
  auto* in = reinterpret_cast<char*>(text.data());
  auto* out = reinterpret_cast<char*>(result.data());
  std::size_t in_left = text.size() * sizeof(text[0]);
  std::size_t out_left = result.size() * sizeof(result[0]);
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  result.resize(result.size() - out_left / sizeof(result[0]));
  return result;
}

const char* likely_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) return "UTF-16BE";
  return "UTF-8";
}

std::vector<std::wstring> lines_in(const std::wstring& text) {
  std::vector<std::wstring> lines(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n' && text[i] != '\r') {
      lines.back() += text[i];
    } else if (text.compare(i, 2, L"\r\n") != 0) {
      lines.emplace_back();
    }
  }
  return lines;
}

bool is_blank(wchar_t c) {
  return c == 0xa0 || unicode().is(std::ctype_base::space | std::ctype_base::cntrl, c);
}

bool is_chinese_or_japanese(wchar_t c) { return c >= 0x3040 && c <= 0x9fff; }

}  // namespace

std::wstring decode(const std::string& bytes) {
  for (const char* encoding : {likely_encoding(bytes), "WINDOWS-1252", "ISO-8859-1"}) {
    if (auto text = convert<std::wstring>(bytes, encoding, "WCHAR_T")) {
      std::erase(*text, byte_order_mark);
      return *text;
    }
  }
  throw std::runtime_error("this system cannot convert text");
}

std::wstring read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::string chunk(1 << 16, 0); file; bytes.append(chunk, 0, file.gcount())) {
    if (bytes.size() > max_file_bytes) throw std::runtime_error(path + " is over the limit of 256 MB");
    file.read(chunk.data(), std::ssize(chunk));
  }
  if (!file.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  std::wstring text = decode(bytes);
  if (text.find(L'\0') != std::wstring::npos) throw std::runtime_error(path + " is not a text file");
  return text;
}

std::vector<Paragraph> paragraphs_in(const std::wstring& text) {
  std::vector<Paragraph> lines;
  std::vector<Paragraph> paragraphs;
  for (int number = 1; const std::wstring& line : lines_in(text)) {
    if (!std::ranges::all_of(line, is_blank)) {
      if (lines.empty() || lines.back().line < number - 1) paragraphs.push_back({number, L""});
      paragraphs.back().text += line + L' ';
      lines.push_back({number, line});
    }
    ++number;
  }
  return paragraphs.size() > 1 ? paragraphs : lines;
}

std::vector<std::wstring> words_in(const std::wstring& text) {
  std::vector<std::wstring> words;
  bool in_word = false;
  for (const wchar_t c : text) {
    const bool is_letter = unicode().is(std::ctype_base::alnum, c);
    if (is_letter && (!in_word || is_chinese_or_japanese(c))) words.emplace_back();
    if (is_letter) words.back() += unicode().tolower(c);
    in_word = is_letter && !is_chinese_or_japanese(c);
  }
  return words;
}

std::string excerpt(const std::wstring& text, std::size_t length) {
  std::wstring line;
  for (const wchar_t c : text) {
    if (!is_blank(c) || !(line.empty() || line.ends_with(' '))) line += is_blank(c) ? L' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  if (line.size() > length) line.replace(length - 3, line.size(), L"...");
  return convert<std::string>(line, "WCHAR_T", "UTF-8").value_or("");
}
