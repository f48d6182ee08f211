// Binary glTF 2.0: a camera and points under one node. Frame n is at n/fps seconds.

#include <fmt/format.h>

#include <algorithm>

#include "export/matchmove/matchmove.hpp"
#include "io/json.hpp"

namespace lktrack::exports {
namespace {

/// A document with its one buffer, in which every value is a float.
class Glb {
 public:
  io::Json json = {{"asset", {{"version", "2.0"}, {"generator", "lktrack"}}}};

  /// The index of a new accessor, whose elements have `width` values each.
  std::size_t add(const std::vector<float>& values, std::size_t width, bool is_vertex_data) {
    constexpr int float_type = 5126, array_buffer = 34962;
    std::vector<float> low(width, INFINITY), high(width, -INFINITY);
    io::Json view = {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", 4 * values.size()}};
    if (is_vertex_data) view["target"] = array_buffer;
    for (std::size_t i = 0; i < values.size(); ++i) {
      append_binary(buffer_, values[i]);
      low[i % width] = std::min(low[i % width], values[i]);
      high[i % width] = std::max(high[i % width], values[i]);
    }
    const std::size_t index = json["accessors"].size();
    json["accessors"].push_back({{"bufferView", index},
                                 {"componentType", float_type},
                                 {"count", values.size() / width},
                                 {"type", width == 1 ? "SCALAR" : fmt::format("VEC{}", width)},
                                 {"min", low},
                                 {"max", high}});
    json["bufferViews"].push_back(view);
    return index;
  }

  std::string bytes() {
    json["buffers"][0]["byteLength"] = buffer_.size();
    std::string text = io::dump_json(json);
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) {
      std::string four;
      append_binary(four, static_cast<std::uint32_t>(value));
      return four;
    };
    constexpr std::size_t headers = 12 + 8 + 8;
    return "glTF" + word(2) + word(headers + text.size() + buffer_.size()) + word(text.size()) + "JSON" +
           text + word(buffer_.size()) + std::string("BIN\0", 4) + buffer_;
  }

 private:
  std::string buffer_;
};

std::array<double, 4> gltf_quaternion(const Quaterniond& q) {
  return {q.x, q.y, q.z, q.w};
}

template <class Values>
void append_floats(std::vector<float>& floats, const Values& values) {
  for (const double value : values) floats.push_back(static_cast<float>(value));
}

double vertical_fov(const Camera& camera) {
  return 2 * std::atan(camera.height / 2.0 / camera.fy);
}

float gltf_time(const Matchmove& move, std::int64_t frame) {
  return static_cast<float>(static_cast<double>(frame) / move.fps);
}

/// How far single precision moves a key, in frames.
double gltf_time_error(const Matchmove& move) {
  double worst = 0;
  for (const Matchmove::Key& key : move.keys)
    worst = std::max(worst, std::abs(gltf_time(move, key.frame) * move.fps - static_cast<double>(key.frame)));
  return worst;
}

void add_gltf_camera(Glb& glb, const Matchmove& move) {
  const Camera& camera = move.plate.camera;
  const SE3d& first = move.keys[0].world_from_camera;
  glb.json["nodes"][0]["children"].push_back(glb.json.at("nodes").size());
  glb.json["nodes"].push_back({{"name", "lktrack camera"},
                               {"camera", 0},
                               {"translation", first.translation.values},
                               {"rotation", gltf_quaternion(first.rotation)}});
  io::Json& lens = glb.json["cameras"][0];
  lens = {{"name", "lktrack camera"}, {"type", "perspective"}};
  lens["perspective"] = {{"aspectRatio", move.plate.film_width / move.film_height()},
                         {"yfov", vertical_fov(camera)},
                         {"znear", move.near_plane()},
                         {"zfar", move.far_plane()}};
  lens["extras"] = {{"clip", move.name},
                    {"width", camera.width},
                    {"height", camera.height},
                    {"pixel_aspect", move.pixel_aspect()},
                    {"film_width_mm", move.plate.film_width},
                    {"film_height_mm", move.film_height()},
                    {"fps", move.fps},
                    {"first_frame", move.keys.front().frame},
                    {"last_frame", move.keys.back().frame}};
}

void add_gltf_animation(Glb& glb, const Matchmove& move) {
  std::vector<float> times, positions, rotations, fovs;
  for (const auto& [frame, pose, focal] : move.keys) {
    times.push_back(gltf_time(move, frame));
    append_floats(positions, pose.translation.values);
    append_floats(rotations, gltf_quaternion(pose.rotation));
    fovs.push_back(static_cast<float>(vertical_fov(move.plate.at(focal))));
  }
  const std::size_t input = glb.add(times, 1, false);
  io::Json animation = {{"name", "lktrack camera"}};
  const auto animate = [&](const io::Json& target, std::size_t output) {
    const std::size_t sampler = animation["samplers"].size();
    animation["channels"].push_back({{"sampler", sampler}, {"target", target}});
    animation["samplers"].push_back({{"input", input}, {"output", output}, {"interpolation", "LINEAR"}});
  };
  animate({{"node", 1}, {"path", "translation"}}, glb.add(positions, 3, false));
  animate({{"node", 1}, {"path", "rotation"}}, glb.add(rotations, 4, false));
  if (move.zooms()) {
    io::Json target = {{"path", "pointer"}};
    target["extensions"]["KHR_animation_pointer"]["pointer"] = "/cameras/0/perspective/yfov";
    animate(target, glb.add(fovs, 1, false));
    glb.json["extensionsUsed"].push_back("KHR_animation_pointer");
  }
  glb.json["animations"].push_back(animation);
}

void add_gltf_points(Glb& glb, const Matchmove& move) {
  constexpr std::int64_t largest_exact_float = 1 << 24;  // A vertex attribute cannot be a 32-bit integer.
  std::vector<float> positions, colours, ids;
  for (const Matchmove::Point& point : move.points) {
    append_floats(positions, point.position.values);
    append_floats(colours, point.colour.values);
    ids.push_back(static_cast<float>(point.track <= largest_exact_float ? point.track : -1));
  }
  constexpr int points_mode = 0;
  io::Json primitive = {{"mode", points_mode}};
  primitive["attributes"] = {{"POSITION", glb.add(positions, 3, true)},
                             {"COLOR_0", glb.add(colours, 3, true)},
                             {"_TRACK_ID", glb.add(ids, 1, true)}};
  glb.json["meshes"].push_back({{"name", "lktrack points"}, {"primitives", io::Json::array({primitive})}});
  glb.json["nodes"][0]["children"].push_back(glb.json.at("nodes").size());
  glb.json["nodes"].push_back({{"name", "lktrack points"}, {"mesh", 0}});
}

class GltfExporter final : public MatchmoveExporter {
 public:
  using MatchmoveExporter::MatchmoveExporter;

 private:
  std::string_view format_obstacle(const Matchmove& move) const override {
    return gltf_time_error(move) < 0.25
               ? ""
               : "glTF's times are too coarse for such high frame numbers; lower --first-frame";
  }

  std::vector<std::string> format_caveats(const Matchmove& move) const override {
    const Camera& camera = move.plate.camera;
    std::vector<std::string> caveats;
    if (move.zooms()) {
      caveats.emplace_back(
          "the lens zooms, which glTF holds only in the extension KHR_animation_pointer; a program that "
          "lacks it keeps the median focal length, so prefer --export usd or blender");
    }
    if (std::abs(move.pixel_aspect() - 1) * camera.width / 2 > 0.1) {  // Pixels, at the sides.
      caveats.push_back(
          fmt::format("glTF has no pixel aspect, so set your program to {}x{} pixels that are {:.6g} times "
                      "as wide as they are high",
                      camera.width, camera.height, move.pixel_aspect()));
    }
    const double whole_fps = std::max(std::round(move.fps), 1.0);
    if (const double drift = std::abs(whole_fps / move.fps - 1) * static_cast<double>(move.keys.back().frame);
        drift > 0.002) {
      caveats.push_back(
          fmt::format("glTF has times and no frame numbers, and Blender 3.4 imports them at a whole rate, "
                      "which puts these keys up to {:.3f} frames off; for Blender, add --fps {}",
                      drift, whole_fps));
    }
    if (const double error = gltf_time_error(move); error > 0.002) {
      caveats.push_back(fmt::format(
          "glTF's times put the keys up to {:.3f} frames off at such high frame numbers; lower --first-frame",
          error));
    }
    return caveats;
  }

  std::string format(const Matchmove& move) const override {
    Glb glb;
    glb.json["scene"] = 0;
    glb.json["scenes"][0]["nodes"].push_back(0);
    glb.json["nodes"].push_back({{"name", "lktrack"}, {"rotation", gltf_quaternion(move.y_up_from_world())}});
    add_gltf_camera(glb, move);
    add_gltf_animation(glb, move);
    if (!move.points.empty()) add_gltf_points(glb, move);
    return glb.bytes();
  }
};

}  // namespace

std::unique_ptr<Exporter> make_gltf_exporter(const std::filesystem::path& file, bool overscan) {
  return std::make_unique<GltfExporter>(file, overscan);
}

}  // namespace lktrack::exports
