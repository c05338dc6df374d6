#pragma once

#include <string>
#include <string_view>

namespace mest::reader {

/// The bytes as UTF-8 with no byte-order mark: in place if they are that already, or else in
/// `storage`. A byte-order mark overrides `encoding`. Throws InputError.
std::string_view as_utf8(std::string_view bytes, const std::string& encoding,
                         const std::string& source, std::string& storage);

bool is_utf8(std::string_view text);

inline constexpr std::string_view not_utf8 =
    "the text is not UTF-8. Name its encoding, as in --encoding windows-1252";

}  // namespace mest::reader
