// report.html with its scripts, the results and some of the clip's frames inside it.

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <set>

#include "export/chosen/exporter.hpp"
#include "export/page.hpp"
#include "io/output_file.hpp"

namespace lktrack::exports {
namespace {

constexpr std::string_view choice_page =
#include "chosen/report.html.inc"
    ;
// Each script uses those before it, so they must not be sorted.
// clang-format off
constexpr std::string_view choice_script =
#include "chosen/pictures.js.inc"
#include "chosen/picker.js.inc"
#include "chosen/plots.js.inc"
    ;
// clang-format on

// These keep the page to a size that a browser opens at once, for any clip.
constexpr std::size_t most_pictures = 600, most_picture_bytes = 40 << 20, most_key_pictures = 24;
constexpr std::size_t most_shown_points = 200, most_plotted_frames = 4'000, most_plotted_samples = 100'000;

std::string base64_jpeg(const video::ColourFrame& picture) {
  std::vector<std::uint8_t> jpeg;
  cv::imencode(".jpg", cv::Mat(picture.bgr).reshape(3, picture.height), jpeg, {cv::IMWRITE_JPEG_QUALITY, 80});
  return to_base64({reinterpret_cast<const char*>(jpeg.data()), jpeg.size()});
}

io::Json pixel_json(const Vec2d& pixel) {
  return {round_to_thousandths(pixel[0]), round_to_thousandths(pixel[1])};
}

/// Six digits, whatever the ruler's unit. JSON writes what is not a number as null.
double round_for_plot(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double scale = std::pow(10.0, 5 - std::floor(std::log10(std::abs(value))));
  return std::round(value * scale) / scale;
}

/// Keeps every Nth of any number of items, and doubles N whenever they grow too many.
class EvenSample {
 public:
  bool wants_next() const { return offered_ % stride_ == 0; }
  void pass() { ++offered_; }

  /// An item that is `pinned` is never dropped, and is not counted.
  void add(io::Json item, std::size_t bytes, bool pinned, std::size_t most_items, std::size_t most_bytes) {
    items_.push_back({offered_++, std::move(item), pinned ? 0 : bytes, pinned});
    bytes_ += items_.back().bytes;
    pinned_ += pinned;
    while (items_.size() > pinned_ + most_items || (bytes_ > most_bytes && items_.size() > pinned_ + 1)) {
      stride_ *= 2;
      std::erase_if(items_, [&](const Item& other) { return !other.pinned && other.place % stride_ != 0; });
      bytes_ = 0;
      for (const Item& other : items_) bytes_ += other.bytes;
    }
  }

  io::Json take() {
    io::Json list = io::Json::array();
    for (Item& item : items_) list.push_back(std::move(item.json));
    return list;
  }

 private:
  struct Item {
    std::size_t place = 0;
    io::Json json;
    std::size_t bytes = 0;
    bool pinned = false;
  };

  std::vector<Item> items_;
  std::size_t offered_ = 0, stride_ = 1, bytes_ = 0, pinned_ = 0;
};

class ChoiceReport final : public ChoiceExporter {
 public:
  explicit ChoiceReport(const std::filesystem::path& path) : file_(path) {}

  void add(const Choice& choice, const ChosenFrame& frame) override {
    if (frames_++ == 0) begin(choice);
    for (std::size_t i = 0; i < visible_.size(); ++i) visible_[i] += frame.followed.points[i].visible;
    add_picture(frame);
    add_plot_row(frame);
  }

  std::filesystem::path finish(const Choice& choice) override {
    io::Json data = {{"name", choice.clip_name},
                     {"is_plane", choice.is_plane},
                     {"width", choice.clip.width},
                     {"height", choice.clip.height},
                     {"pixel_aspect", choice.clip.pixel_aspect},
                     {"frames", frames_},
                     {"frame", choice.frame},
                     {"first_number", choice.first_number},
                     {"points", points_json(choice)},
                     {"ruler", nullptr},
                     {"zero", choice.zero ? pixel_json(*choice.zero) : io::Json()},
                     {"steady", choice.steady},
                     {"warnings", choice.warnings}};
    if (const std::optional<Ruler>& ruler = choice.ruler) {
      data["ruler"] = {{"ends", io::Json::array({pixel_json(ruler->from), pixel_json(ruler->to)})},
                       {"length", ruler->length},
                       {"unit", ruler->unit}};
    }
    data["series"] = series_.take();
    data["pictures"] = pictures_.take();
    file_.write(format_page(choice_page, choice_script, data));
    file_.commit();
    return file_.path();
  }

 private:
  void begin(const Choice& choice) {
    visible_.resize(choice.queries.size());
    shown_ = std::min(choice.queries.size(), most_shown_points);
    key_frames_ = {choice.frame};
    for (const Query& query : choice.queries) {
      for (const QueryKey& key : query.keys) {
        if (key_frames_.size() < most_key_pictures) key_frames_.insert(key.frame.value_or(choice.frame));
      }
    }
  }

  /// Its marks are x, y and whether the point is visible.
  void add_picture(const ChosenFrame& frame) {
    const FollowedFrame& followed = frame.followed;
    const bool has_key = key_frames_.contains(followed.index);
    if (frame.picture == nullptr || !(has_key || pictures_.wants_next())) return pictures_.pass();
    io::Json marks = io::Json::array();
    for (std::size_t i = 0; i < shown_; ++i) {
      marks.push_back(pixel_json(followed.points[i].pixel));
      marks.back().push_back(static_cast<int>(followed.points[i].visible));
    }
    const std::string jpeg = base64_jpeg(*frame.picture);
    pictures_.add({{"frame", followed.index}, {"time", followed.time}, {"marks", marks}, {"jpeg", jpeg}},
                  jpeg.size(), has_key, most_pictures, most_picture_bytes);
  }

  /// For each point, X, Y, its speed and whether it is visible.
  void add_plot_row(const ChosenFrame& frame) {
    if (shown_ == 0 || !series_.wants_next()) return series_.pass();
    io::Json points = io::Json::array();
    for (std::size_t i = 0; i < shown_; ++i) {
      const auto& [position, velocity] = frame.measurements[i];
      points.push_back({round_for_plot(position[0]), round_for_plot(position[1]),
                        round_for_plot(norm(velocity)), static_cast<int>(frame.followed.points[i].visible)});
    }
    series_.add({{"time", frame.followed.time}, {"points", points}}, shown_, false, most_plotted_frames,
                most_plotted_samples);
  }

  io::Json points_json(const Choice& choice) const {
    io::Json points = io::Json::array();
    for (std::size_t i = 0; i < choice.queries.size(); ++i) {
      const Query& query = choice.queries[i];
      io::Json keys = io::Json::array();
      for (const QueryKey& key : query.keys)
        keys.push_back({key.frame.value_or(choice.frame), key.pixel[0], key.pixel[1]});
      points.push_back(
          {{"id", query.track_id}, {"name", query.name}, {"keys", keys}, {"visible", visible_[i]}});
    }
    return points;
  }

  io::OutputFile file_;
  std::int64_t frames_ = 0;
  std::size_t shown_ = 0;
  std::vector<std::int64_t> visible_;  ///< For each point, in how many frames.
  std::set<std::int64_t> key_frames_;
  EvenSample pictures_, series_;
};

}  // namespace

std::unique_ptr<ChoiceExporter> make_choice_report(const std::filesystem::path& file) {
  return std::make_unique<ChoiceReport>(file);
}

}  // namespace lktrack::exports
