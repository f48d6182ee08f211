#pragma once

// Small text files: their lines, words and numbers, whatever the locale.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lktrack::io {

/// Throws InputError if the file cannot be read, is larger than `max_bytes`, or is not 8-bit text.
std::string read_plain_text(const std::filesystem::path& file, std::size_t max_bytes);

/// Lines end in LF, CRLF or CR. A byte-order mark is dropped.
std::vector<std::string_view> split_lines(std::string_view text);

/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators);

/// The finite number that is the whole of `word`.
std::optional<double> parse_number(std::string_view word);

/// A short piece of a file that is safe to quote in a one-line message.
std::string printable(std::string_view text);

}  // namespace lktrack::io
