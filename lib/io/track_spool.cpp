#include "io/track_spool.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/errors.hpp"

namespace lktrack::io {
namespace {

struct SpooledFrame {
  std::int64_t frame = 0;
  double time = 0;
  std::size_t observations = 0;
};

std::string spool_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != 0 ? folder : "/tmp";
}

void check_spool(bool succeeded) {
  if (succeeded) return;
  throw OutputError(fmt::format("cannot keep a temporary file in {}: {}; set TMPDIR to another folder",
                                spool_folder(), std::generic_category().message(errno)));
}

}  // namespace

TrackSpool::TrackSpool() : file_(nullptr, std::fclose) {
  std::string name = spool_folder() + "/lktrack-XXXXXX";
  const int descriptor = mkstemp(name.data());
  check_spool(descriptor >= 0);
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "w+b"));
  check_spool(file_ != nullptr);
}

void TrackSpool::add(const FrameTracks& frame) {
  const SpooledFrame head{frame.frame, frame.time, frame.observations.size()};
  check_spool(std::fwrite(&head, sizeof head, 1, file_.get()) == 1);
  if (head.observations == 0) return;
  check_spool(
      std::fwrite(frame.observations.data(), sizeof(Observation) * head.observations, 1, file_.get()) == 1);
}

void TrackSpool::rewind() {
  check_spool(std::fseek(file_.get(), 0, SEEK_SET) == 0);
}

std::optional<FrameTracks> TrackSpool::next() {
  SpooledFrame head;
  if (std::fread(&head, sizeof head, 1, file_.get()) != 1) {
    check_spool(std::feof(file_.get()) != 0);
    return std::nullopt;
  }
  FrameTracks frame{head.frame, head.time, false, std::vector<Observation>(head.observations), {}};
  if (head.observations == 0) return frame;
  check_spool(
      std::fread(frame.observations.data(), sizeof(Observation) * head.observations, 1, file_.get()) == 1);
  return frame;
}

}  // namespace lktrack::io
