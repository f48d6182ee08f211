#pragma once

// Names as literals in other programs' languages, where no name can end the literal or run as code.

#include <string>
#include <string_view>

namespace lktrack::exports {

/// Valid UTF-8 on one line. Stray bytes become U+FFFD, as in lktrack's JSON, and control characters spaces.
std::string readable_name(const std::string& name);

// These take a readable name, and give it with its quotes.
std::string usd_string(std::string_view text);
std::string javascript_string(std::string_view text);
std::string nuke_label(std::string_view text);

}  // namespace lktrack::exports
