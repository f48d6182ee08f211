#pragma once

#include "batch_list.hpp"
#include "io/json.hpp"
#include "pipeline/job.hpp"

namespace lktrack::app {

/// A clip's options, with each output named `OUT_DIR/NAME.` and what the option says. Throws UsageError.
options::JobOptions make_batch_job(const BatchClip& clip, const std::filesystem::path& out_dir,
                                   options::JobKind kind);

/// What a finished clip leaves behind, so that --skip-existing can tell whether it still stands: the version,
/// the options, the size and time of every input, and the size of every output and of each file in it.
class Receipt {
 public:
  /// Looks at the inputs now, before they are read.
  Receipt(const BatchClip& clip, const options::JobOptions& job, const std::filesystem::path& out_dir);

  /// The line that was printed for the clip, if nothing has changed since.
  std::optional<io::Json> recall() const;
  void revoke() const;
  void issue(const io::Json& line, const std::vector<std::filesystem::path>& written) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> planned_;  ///< With what an export puts beside the file that names it.
  std::string fingerprint_;
};

}  // namespace lktrack::app
