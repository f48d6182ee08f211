#include "renderer/clip_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <sstream>

namespace lktrack::render {
namespace {

/// Starts a program with `input` as its stdin. No shell reads the words.
pid_t spawn_reading(std::vector<std::string> words, int input) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot run " + words[0]);
  return child;
}

/// By default, swscale and x264 round differently with each instruction set, and x264 with each thread count.
std::vector<std::string> encoder_command(const Clip& clip, const std::filesystem::path& path, int crf) {
  std::istringstream line(fmt::format(
      "ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i - "
      "-sws_flags bicubic+bitexact+accurate_rnd -pix_fmt yuv420p "
      "-c:v libx264 -preset veryfast -crf {} -g 60 -x264-params cpu-independent=1 -threads 1 -bitexact",
      clip.camera.width, clip.camera.height, clip.fps, crf));
  std::vector<std::string> words(std::istream_iterator<std::string>(line), {});
  words.push_back("file:" + path.string());
  return words;
}

void write_poses(const Renderer& renderer, const std::filesystem::path& path) {
  auto file = fmt::output_file(path.string());
  for (int frame = 0; frame < renderer.frames(); ++frame) {
    const auto [q, t] = renderer.world_from_camera(frame);
    file.print("{:.6f} {:.7f} {:.7f} {:.7f} {:.9f} {:.9f} {:.9f} {:.9f}\n", renderer.time(frame), t[0], t[1],
               t[2], q.x, q.y, q.z, q.w);
  }
}

void write_calibration(const Camera& camera, const std::filesystem::path& path) {
  auto file = fmt::output_file(path.string());
  const auto matrix = [&](const char* name, std::size_t rows, const std::vector<double>& values) {
    file.print("{}: !!opencv-matrix\n  rows: {}\n  cols: {}\n  dt: d\n  data: [{:.9f}]\n", name, rows,
               values.size() / rows, fmt::join(values, ", "));
  };
  const bool fisheye = camera.model == CameraModel::fisheye;
  const bool rational = camera.distortion[5] != 0 || camera.distortion[6] != 0 || camera.distortion[7] != 0;
  file.print("%YAML:1.0\n---\nimage_width: {}\nimage_height: {}\n", camera.width, camera.height);
  if (fisheye) file.print("fisheye_model: 1\n");
  matrix("camera_matrix", 3, {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1});
  matrix("distortion_coefficients", 1,
         {camera.distortion, camera.distortion + (fisheye    ? 4
                                                  : rational ? 8
                                                             : 5)});
}

}  // namespace

void write_video(Renderer& renderer, const std::filesystem::path& path, int crf) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  const pid_t encoder = spawn_reading(encoder_command(renderer.clip(), path, crf), ends[0]);
  close(ends[0]);
  std::FILE* stream = fdopen(ends[1], "w");
  for (int frame = 0; frame < renderer.frames(); ++frame) {
    const std::vector<std::uint8_t> bytes = renderer.rgb(frame);
    std::fwrite(bytes.data(), 1, bytes.size(), stream);
  }
  std::fclose(stream);
  int status = 0;
  if (waitpid(encoder, &status, 0) < 0 || status != 0)
    throw std::runtime_error("ffmpeg could not write " + path.string());
}

void write_y4m(Renderer& renderer, const std::filesystem::path& path, bool thermal) {
  const Camera& camera = renderer.clip().camera;
  std::ofstream file(path, std::ios::binary);
  file << fmt::format("YUV4MPEG2 W{} H{} F{}:1000 Ip A1:1 C{} XCOLORRANGE=FULL\n", camera.width,
                      camera.height, std::lround(1000 * renderer.clip().fps), thermal ? "mono16" : "mono");
  for (int frame = 0; frame < renderer.frames() && file; ++frame) {
    file << "FRAME\n";
    if (thermal) {
      for (const std::uint16_t value : renderer.gray16(frame, 7800, 8400))
        file.put(static_cast<char>(value & 255)).put(static_cast<char>(value >> 8));
    } else {
      const GrayImage image = renderer.frame(frame).image;
      for (int y = 0; y < camera.height; ++y)
        file.write(reinterpret_cast<const char*>(image.row(y)), camera.width);
    }
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

void write_truth(const Renderer& renderer, const std::filesystem::path& folder) {
  write_poses(renderer, folder / "groundtruth.tum");
  if (!renderer.clip().zoom && !is_spherical(renderer.clip().camera))
    write_calibration(renderer.clip().camera, folder / "camera.yaml");
}

}  // namespace lktrack::render
