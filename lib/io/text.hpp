#pragma once

// Small pieces that every format needs.

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace lktrack::io {

/// Carried by every JSON document. It grows when a field changes its meaning or goes away.
inline constexpr int format_version = 1;

/// Opens a file to read, or throws an InputError that says why not. `-` is standard input.
std::ifstream open_text_input(const std::filesystem::path& path);

/// Text as XML or HTML content, or as a quoted attribute.
std::string escape_markup(std::string_view text);

/// Text as a CSV value. What a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(std::string_view text);
/// Takes that apostrophe off again.
std::string_view without_formula_guard(std::string_view text);

}  // namespace lktrack::io
