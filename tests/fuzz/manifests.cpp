#include "batch_list.hpp"
#include "parsers.hpp"
#include "saved_as.hpp"

namespace lktrack::fuzz {
namespace {

void as_manifest(std::string_view bytes) {
  for (const app::BatchClip& clip : app::read_manifest(saved_as("manifest.csv", bytes), {})) {
    expect(clip.name.find('/') == std::string::npos, "a clip's outputs stay in their folder");
  }
}

}  // namespace

int parse_as_manifests(std::string_view bytes) {
  return accepts(as_manifest, bytes);
}

}  // namespace lktrack::fuzz
