#include "checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/json.hpp"
#include "io/text.hpp"

namespace lktrack::app {

std::string Check::describe() const {
  if (!value)
    return fmt::format("--{} is {:.6g}, and the files have too little in common to measure it", option,
                       limit);
  return fmt::format("--{} is {:.6g}, and the result is {:.6g}", option, limit, *value);
}

std::string format_junit(const std::string& suite, const std::vector<Check>& checks) {
  // The way through JSON leaves valid UTF-8, which a file's name need not be.
  const std::string name = io::escape_markup(io::Json::parse(io::dump_json(suite)).get<std::string>());
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
      name, checks.size(), std::ranges::count(checks, false, &Check::passed));
  for (const Check& check : checks) {
    xml += fmt::format("    <testcase classname=\"{}\" name=\"{}\">", name, check.option);
    if (!check.passed()) xml += fmt::format("<failure message=\"{}\"/>", check.describe());
    xml += fmt::format("<system-out>{}</system-out></testcase>\n", check.describe());
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace lktrack::app
