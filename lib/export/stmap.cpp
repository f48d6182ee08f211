// Two float EXR images. Red and green say where each pixel is fetched from, as s = (x + 0.5)/W and
// t = 1 − (y + 0.5)/H. The undistorted camera is the plate's: centred, with the same focal length.

#include "core/file_names.hpp"
#include "export/exporter.hpp"
#include "export/libav.hpp"
#include "export/plate.hpp"
#include "export/undistort.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

/// The map that turns a picture by `source` into one by `target`.
void write_stmap(io::OutputFile& file, const Camera& target, const Camera& source) {
  const auto encoder = encoding::make_encoder(avcodec_find_encoder(AV_CODEC_ID_EXR), AV_PIX_FMT_GBRPF32,
                                              target.width, target.height, file.path());
  AVDictionary* settings = nullptr;
  av_dict_parse_string(&settings, "format=float,compression=zip16", "=", ",", 0);
  const int opened = avcodec_open2(encoder.get(), nullptr, &settings);
  av_dict_free(&settings);
  encoding::check(opened, file.path());

  const auto frame = encoding::make_frame(*encoder);
  for (int y = 0; y < target.height; ++y) {
    const auto row = [&](int plane) {
      return reinterpret_cast<float*>(frame->data[plane] + y * frame->linesize[plane]);
    };
    float *green = row(0), *blue = row(1), *red = row(2);
    for (int x = 0; x < target.width; ++x) {
      const Vec2d outside{-1.0 * source.width, -1.0 * source.height};
      const Vec2d pixel = transfer_pixel(target, source, {1.0 * x, 1.0 * y}).value_or(outside);
      red[x] = static_cast<float>((pixel[0] + 0.5) / source.width);
      green[x] = static_cast<float>(1 - (pixel[1] + 0.5) / source.height);
      blue[x] = 0;
    }
  }
  const auto packet = video::own(av_packet_alloc());
  encoding::check(avcodec_send_frame(encoder.get(), frame.get()), file.path());
  encoding::check(avcodec_receive_packet(encoder.get(), packet.get()), file.path());
  file.write({reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)});
}

class StmapExporter final : public Exporter {
 public:
  StmapExporter(const std::filesystem::path& path, bool overscan)
      : Exporter(path),
        overscan_(overscan),
        undistort_(stmap_files(path)[0]),
        redistort_(stmap_files(path)[1]) {}

  std::string_view obstacle(const Scene& scene) const override { return scene.lacks_lens(); }
  bool looks_at_pictures() const override { return false; }

  void finish(const Scene& scene) override {
    const Camera& lens = scene.camera();
    const Camera pinhole = plate_of(scene.solution, scene.segment.value_or(0), overscan_).camera;
    write_stmap(undistort_, pinhole, lens);
    write_stmap(redistort_, lens, pinhole);
    undistort_.commit();
    redistort_.commit();
  }

 private:
  bool overscan_;
  io::OutputFile undistort_, redistort_;
};

}  // namespace

std::array<std::filesystem::path, 2> stmap_files(const std::filesystem::path& path) {
  const auto named = [&](const char* name) {
    return extension_of(path) == ".exr" ? std::filesystem::path(path).replace_extension(name) : path / name;
  };
  return {named("undistort.exr"), named("redistort.exr")};
}

std::unique_ptr<Exporter> make_stmap_exporter(const std::filesystem::path& path, bool overscan) {
  if (extension_of(path) != ".exr") io::make_folder(path);
  return std::make_unique<StmapExporter>(path, overscan);
}

}  // namespace lktrack::exports
