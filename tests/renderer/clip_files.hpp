#pragma once

#include <filesystem>

#include "renderer/renderer.hpp"

namespace lktrack::render {

/// H.264 in colour, through the ffmpeg command. A `crf` of 0 loses nothing but the colour's resolution.
void write_video(Renderer& renderer, const std::filesystem::path& path, int crf = 20);

/// Writes video.mp4, groundtruth.tum (world-from-camera) and, unless the clip zooms, camera.yaml (OpenCV's).
void write_clip(Renderer& renderer, const std::filesystem::path& folder, int crf = 20);

}  // namespace lktrack::render
