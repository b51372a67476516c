#include "tools/text/decode.h"

#ifdef RAGLAN_HAS_ICU
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#endif

#include <stdexcept>

namespace raglan::text {

#ifdef RAGLAN_HAS_ICU

std::string decode(std::string_view bytes) {
  // On a short file, or on UTF-8 with fewer than four accents, ICU picks an encoding almost by chance.
  // Appending a few words of UTF-8 gives the detector enough evidence.
  const std::string sample = std::string(bytes) + " the café and the naïve résumé of the thing";
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  const char* const encoding = ucsdet_getName(ucsdet_detect(detector.getAlias(), &status), &status);
  if (U_FAILURE(status) != 0) throw std::runtime_error("it is not text in any known encoding");

  icu::UnicodeString text(bytes.data(), static_cast<int>(bytes.size()), encoding);
  std::string utf8;
  // Concatenated files have byte-order marks in the middle, so all marks are removed.
  return text.findAndReplace(u"\ufeff", u"").toUTF8String(utf8);
}

#else

std::string decode(std::string_view bytes) { return std::string(bytes); }

#endif

}  // namespace raglan::text
