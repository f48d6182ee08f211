// Logs as tables: EuRoC's columns, Gyroflow's .gcsv, and positions.

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/file_names.hpp"
#include "core/text.hpp"
#include "io/calibration/plain_text.hpp"
#include "io/table_reader.hpp"
#include "io/text.hpp"
#include "math/angles.hpp"
#include "math/statistics.hpp"
#include "sensors/formats.hpp"

namespace lktrack::sensors {
namespace {

using io::TableReader;
using Column = TableReader::Column;
using Axes = std::array<std::string_view, 3>;

constexpr std::array<std::string_view, 3> time_names = {"timestamp", "time", "t"};
constexpr std::array<Axes, 5> gyro_names = {{{"w_RS_S_x", "w_RS_S_y", "w_RS_S_z"},
                                             {"gx", "gy", "gz"},
                                             {"wx", "wy", "wz"},
                                             {"gyro_x", "gyro_y", "gyro_z"},
                                             {"omega_x", "omega_y", "omega_z"}}};
constexpr std::array<Axes, 5> accelerometer_names = {{{"a_RS_S_x", "a_RS_S_y", "a_RS_S_z"},
                                                      {"ax", "ay", "az"},
                                                      {"acc_x", "acc_y", "acc_z"},
                                                      {"accel_x", "accel_y", "accel_z"},
                                                      {"alpha_x", "alpha_y", "alpha_z"}}};

std::optional<Column> find_any(const TableReader& table, std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (const std::optional<Column> column = table.find(name)) return column;
  }
  return {};
}

Column time_column(const TableReader& table) {
  const std::optional<Column> column = find_any(table, time_names);
  return column ? *column : table.column("time");
}

/// What a column's name has in brackets, in lower case.
std::string unit_of(const TableReader& table, Column column) {
  if (table.names().empty()) return {};
  const std::string_view name = table.names()[column];
  const std::size_t open = name.find_first_of("([");
  if (open == std::string_view::npos) return {};
  return lower_case(name.substr(open + 1, name.find_first_of(")]", open) - open - 1));
}

/// Three columns, and the factor that takes them to SI units.
struct Triple {
  std::array<Column, 3> columns{};
  double scale = 1;

  Vec3d read(TableReader& table) const {
    Vec3d value;
    for (int axis = 0; axis < 3; ++axis) value[axis] = scale * table.number(columns[axis], 1e10);
    return value;
  }
};

/// Without a header, they start at `usual`.
std::optional<Triple> find_triple(const TableReader& table, std::span<const Axes> spellings, Column usual) {
  if (table.names().empty() && table.width() >= usual + 3) return Triple{{usual, usual + 1, usual + 2}};
  for (const auto& [x, y, z] : spellings) {
    if (!table.find(x) && !table.find(y) && !table.find(z)) continue;
    Triple triple{{table.column(x), table.column(y), table.column(z)}};
    const std::string unit = unit_of(table, triple.columns[0]);
    if (unit.starts_with("deg") || unit.starts_with("°") || unit == "dps") triple.scale = to_radians(1);
    if (unit == "g") triple.scale = standard_gravity;
    return triple;
  }
  return {};
}

template <class Row>
double read_time(TableReader& table, Column column, const std::vector<Row>& earlier) {
  const double time = table.number(column, 1e20);
  if (!earlier.empty() && time < earlier.back().time)
    table.fail(column, "is earlier than the time before it; list the rows in order");
  return time;
}

/// The unit that the header names, or else the one that makes the rate lie between `least_rate` and a
/// thousand times that.
template <class Row>
double seconds_a_unit(std::string_view unit, const std::vector<Row>& rows, double least_rate) {
  if (unit == "ns") return 1e-9;
  if (unit == "us" || unit == "µs") return 1e-6;
  if (unit == "ms") return 1e-3;
  if (unit == "s") return 1;
  std::vector<double> steps;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].time > rows[i - 1].time) steps.push_back(rows[i].time - rows[i - 1].time);
  }
  const double step = median(std::move(steps));
  for (const double seconds : {1.0, 1e-3, 1e-6}) {
    if (step * seconds * least_rate <= 1) return seconds;
  }
  return 1e-9;
}

/// What a .gcsv file says above its table: the seconds, rad/s and g that a unit of its columns is.
class GcsvScales {
 public:
  explicit GcsvScales(const std::filesystem::path& file)
      : name_(file.string()),
        text_(opening_of(file)),
        is_gcsv_(extension_of(file) == ".gcsv" || text_.find("tscale") != std::string::npos) {}

  bool is_gcsv() const { return is_gcsv_; }

  double operator[](std::string_view key) const {
    for (const std::string_view line : io::split_lines(text_)) {
      const auto words = io::split_words(line, " \t,;|\"");
      if (words.size() < 2 || words[0] != key) continue;
      // A decimal comma has split the number.
      const auto value =
          io::parse_number(words.size() == 3 ? fmt::format("{}.{}", words[1], words[2]) : words[1]);
      if (value && *value != 0 && std::abs(*value) < 1e6 && words.size() <= 3) return *value;
      throw InputError(fmt::format("{}: `{}` does not give a usable {}", name_, io::printable(line), key));
    }
    throw InputError(
        fmt::format("{} has no {} line, which gives the unit of a .gcsv file's columns", name_, key));
  }

 private:
  std::string name_, text_;
  bool is_gcsv_;
};

}  // namespace

std::string opening_of(const std::filesystem::path& file) {
  std::string text(1 << 14, ' ');
  text.resize(io::open_text_input(file).read(text.data(), std::ssize(text)).gcount());
  return lower_case(text);
}

ImuLog read_imu_table(const std::filesystem::path& file) {
  std::vector<TableReader::Names> headers = {{}};
  for (const auto& [x, y, z] : gyro_names) headers.push_back({x, y, z});
  TableReader table(file, headers);
  if (table.names().empty() && table.width() != 4 && table.width() < 7)
    table.fail("expected a time and three rates, and then three accelerations or nothing");
  const Column time = table.names().empty() ? 0 : time_column(table);
  Triple gyro = find_triple(table, gyro_names, 1).value_or(Triple());
  std::optional<Triple> accelerometer = find_triple(table, accelerometer_names, 4);
  const GcsvScales scales(file);
  if (scales.is_gcsv()) gyro.scale = scales["gscale"];
  if (scales.is_gcsv() && accelerometer) accelerometer->scale = standard_gravity * scales["ascale"];

  ImuLog log{.name = file.string(), .has_force = accelerometer.has_value()};
  while (table.next()) {
    log.samples.push_back({read_time(table, time, log.samples), gyro.read(table),
                           accelerometer ? accelerometer->read(table) : Vec3d()});
  }
  const double seconds =
      scales.is_gcsv() ? std::abs(scales["tscale"]) : seconds_a_unit(unit_of(table, time), log.samples, 8.5);
  for (ImuSample& sample : log.samples) sample.time *= seconds;
  return log;
}

GpsLog read_gps_table(const std::filesystem::path& file) {
  constexpr std::array<std::string_view, 2> latitude_names = {"latitude", "lat"};
  constexpr std::array<std::string_view, 3> longitude_names = {"longitude", "lon", "lng"};
  constexpr std::array<std::string_view, 5> height_names = {"altitude", "alt", "height", "elevation", "ele"};
  TableReader table(file, {{"latitude", "longitude"}, {"lat", "lon"}, {"lat", "lng"}});
  const Column time = time_column(table), latitude = find_any(table, latitude_names).value_or(0),
               longitude = find_any(table, longitude_names).value_or(0);
  const std::optional<Column> height = find_any(table, height_names);
  const std::string height_unit = height ? unit_of(table, *height) : "";
  const double metres = height_unit == "ft" || height_unit == "feet" ? 0.3048 : 1;

  GpsLog log{.name = file.string(), .heights = height ? HeightDatum::absolute : HeightDatum::none};
  while (table.next()) {
    if (!table.has(latitude) && !table.has(longitude)) continue;  // No fix.
    log.fixes.push_back({read_time(table, time, log.fixes),
                         {table.number(latitude, 90), table.number(longitude, 360),
                          height ? metres * table.number(*height, 1e6) : 0}});
  }
  const double seconds = seconds_a_unit(unit_of(table, time), log.fixes, 0.15);
  for (GpsFix& fix : log.fixes) fix.time *= seconds;
  return log;
}

}  // namespace lktrack::sensors
