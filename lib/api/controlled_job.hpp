#pragma once

#include "api/result.hpp"

namespace lktrack::api {

/// With the names as the schema has them.
std::vector<options::Setting> settings_of(const Options& options);

/// What lies between a user and the pipeline: it turns a Control into hooks, and a report into a Result.
class ControlledJob {
 public:
  explicit ControlledJob(const Control& control);

  /// Makes the options of a new job, and the place for its tracks. Throws as the pipeline does.
  void prepare(options::JobKind kind, const std::filesystem::path& input, const Options& given);

  /// What `work` throws becomes the result's failure. Only a callback's exception is thrown.
  Result run(const std::function<pipeline::JobReport()>& work);

  /// Throws what one of the user's callbacks has thrown, if any has.
  void rethrow_from_callbacks() const;

  options::JobOptions options;
  pipeline::JobHooks hooks;
  std::shared_ptr<KeptTracks> tracks;

 private:
  struct Callbacks;
  /// The hooks share it, since an abandoned solver may outlive the job.
  std::shared_ptr<Callbacks> callbacks_;
};

}  // namespace lktrack::api
