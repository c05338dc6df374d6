#include "framework/reader/encoding.hpp"

#include "framework/fail.hpp"

#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>

namespace mest::reader {
namespace {

std::string decode(std::string_view bytes, const char* encoding, const std::string& source) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (status > U_ZERO_ERROR) fail("there is no encoding `{}`", encoding);

  // ICU counts in 32 bits, so it is given a piece at a time.
  constexpr std::ptrdiff_t piece = 1 << 16;
  std::string text;
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  const char* end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) {
    const char* stop = at + std::min(piece, end - at);
    const std::size_t size = text.size();
    text.resize(size + (8 * piece));
    char* out = &text[size];
    ucnv_convertEx(to.getAlias(), from.getAlias(), &out, text.data() + text.size(), &at, stop,
                   pivot.data(), &pivot_read, &pivot_written, pivot.data() + pivot.size(), 0,
                   static_cast<UBool>(stop == end), &status);
    text.resize(out - text.data());
    if (status > U_ZERO_ERROR) {
      fail("{}, line {}: the text is not {}", source, 1 + std::ranges::count(text, '\n'), encoding);
    }
  }
  return text;
}

}  // namespace

std::string_view as_utf8(std::string_view bytes, const std::string& encoding,
                         const std::string& source, std::string& storage) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const auto length = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), 4));
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), length, &mark, &status);
  bytes.remove_prefix(mark);
  const std::string name = marked != nullptr ? marked : encoding;
  if (name.empty() || name == "UTF-8") return bytes;
  return storage = decode(bytes, name.c_str(), source);
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const auto length = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), INT32_MAX));
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), length, &status);
  return status != U_INVALID_CHAR_FOUND;
}

}  // namespace mest::reader
