#pragma once

#include <filesystem>

#include "renderer/renderer.hpp"

namespace lktrack::render {

/// H.264 in colour, through the ffmpeg command. A `crf` of 0 loses nothing but the colour's resolution.
/// One version of ffmpeg writes the same file on every CPU.
void write_video(Renderer& renderer, const std::filesystem::path& path, int crf = 20);

/// Uncompressed gray frames, for which no other program is needed. With `thermal` they have 16 bits, and
/// use only the values from 7800 to 8400.
void write_y4m(Renderer& renderer, const std::filesystem::path& path, bool thermal = false);

/// Writes groundtruth.tum (world-from-camera) and, unless the clip zooms or is 360°, camera.yaml (OpenCV's).
/// That is the lens's own calibration, which knows nothing of a stabiliser or an uneven stretch.
void write_truth(const Renderer& renderer, const std::filesystem::path& folder);

}  // namespace lktrack::render
