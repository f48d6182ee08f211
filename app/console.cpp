#include "console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "io/output_file.hpp"
#include "pipeline/telemetry/describe.hpp"

namespace lktrack::app {
namespace {

using ConsoleClock = std::chrono::steady_clock;

struct Console {
  Console() { logger.set_pattern("lktrack: %v"); }

  void clear_bar() {
    if (std::exchange(bar_is_shown, false)) std::fputs("\r\033[K", stderr);
  }

  std::mutex mutex;
  spdlog::logger logger{"lktrack", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  bool bar_is_shown = false;
  std::string activity;
  ConsoleClock::time_point activity_start, last_drawn;
};

Console& console() {
  static Console instance;
  return instance;
}

/// Messages quote names and values, whose control codes must neither break the line nor steer the terminal.
void log_line(spdlog::level::level_enum level, std::string_view label, std::string_view message) {
  std::string line = std::string(label).append(message);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  const std::lock_guard lock(console().mutex);
  if (console().logger.should_log(level)) console().clear_bar();
  console().logger.log(level, std::string_view(line));
}

std::string progress_line(const pipeline::Progress& progress, double seconds) {
  constexpr int width = 24;
  const double rate = static_cast<double>(progress.done) / seconds;
  if (progress.done == 0) return fmt::format("{} {:.0f} s", progress.activity, seconds);
  if (progress.total < progress.done)
    return fmt::format("{} {}, {:.0f}/s", progress.activity, progress.done, rate);
  const auto left = static_cast<std::int64_t>(static_cast<double>(progress.total - progress.done) / rate);
  return fmt::format("{} [{:-<{}}] {}/{}, {:.{}f}/s, {}:{:02} left", progress.activity,
                     std::string(width * progress.done / progress.total, '#'), width, progress.done,
                     progress.total, rate, rate < 10 ? 1 : 0, left / 60, left % 60);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Shares are rounded down, so that 100% means all.
std::string choice_totals(const pipeline::JobReport& report) {
  if (report.only_picks) return "to pick from in the report";
  const std::int64_t frames = std::max<std::int64_t>(report.frames, 1);
  if (report.kind == options::JobKind::plane)
    return fmt::format("{}% solved", 100 * report.solved_frames / frames);
  return fmt::format("{}, {}% visible", counted(report.tracks, "point"),
                     100 * report.observations / (frames * report.tracks));
}

std::string closing_line(const pipeline::JobReport& report) {
  std::string line =
      counted(report.frames, "frame") + ", " +
      (options::follows_choice(report.kind) ? choice_totals(report) : counted(report.tracks, "track"));
  if (const std::optional<pipeline::SteadyReport>& steady = report.steady) {
    const std::string by_gyro =
        steady->gyro_frames > 0 ? fmt::format(", {} by the gyro", steady->gyro_frames) : "";
    line += fmt::format(", {} steadied by the solve{} and {} by the tracks alone, cropped by {:.1f}%",
                        counted(steady->solved_frames, "frame"), by_gyro, steady->tracked_frames,
                        100 * steady->crop);
  } else if (report.solution) {
    // Rounded down, so that 100% means every frame.
    line +=
        fmt::format(", {}% solved", 100 * report.solved_frames / std::max<std::int64_t>(report.frames, 1));
    if (report.solved_frames > 0) {
      line += fmt::format(" in {}, {:.2f} px", counted(std::ssize(report.solution->segments), "segment"),
                          report.rmse);
    }
    line += fmt::format(", verdict {}", name_of(verdict_names, report.verdict()));
  }
  line +=
      fmt::format("; {:.1f} s, {:.0f} frames/s", report.seconds.total, report.frames / report.seconds.total);
  const char* separator = "; ";
  for (const auto& [role, device] :
       {std::pair("decoder", &report.decoder), {"tracker", &report.tracker}, {"solver", &report.solver}}) {
    if (!device->empty()) line += fmt::format("{}{} {}", std::exchange(separator, ", "), role, *device);
  }
  return line;
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  constexpr std::array levels = {spdlog::level::err, spdlog::level::info, spdlog::level::debug,
                                 spdlog::level::trace};
  console().logger.set_level(levels.at(static_cast<std::size_t>(verbosity)));
}

void print_data(std::string_view text) {
  const std::lock_guard lock(console().mutex);
  console().clear_bar();
  io::write_file("-", text);
}

void log_error(std::string_view message) {
  log_line(spdlog::level::err, "error: ", message);
}

void log_warning(std::string_view message) {
  log_line(spdlog::level::warn, "warning: ", message);
}

void log_info(std::string_view message) {
  log_line(spdlog::level::info, "", message);
}

void log_detail(std::string_view message) {
  log_line(spdlog::level::debug, "", message);
}

std::function<void(std::string_view)> story_logger(const std::string& prefix) {
  if (!console().logger.should_log(spdlog::level::trace)) return {};
  return [prefix](std::string_view line) { log_line(spdlog::level::trace, prefix, line); };
}

void show_progress(const pipeline::Progress& progress) {
  Console& state = console();
  if (!state.is_terminal || !state.logger.should_log(spdlog::level::info)) return;
  const std::lock_guard lock(state.mutex);
  const ConsoleClock::time_point now = ConsoleClock::now();
  if (state.activity != progress.activity) {
    state.activity = progress.activity;
    state.activity_start = state.last_drawn = now;
  }
  if (now - state.last_drawn < std::chrono::milliseconds(100)) return;
  state.last_drawn = now;
  state.bar_is_shown = true;
  const double seconds = std::chrono::duration<double>(now - state.activity_start).count();
  std::fprintf(stderr, "\r%s\033[K", progress_line(progress, seconds).c_str());
}

void log_report(const pipeline::JobReport& report, std::string_view prefix) {
  const auto prefixed = [&](const std::string& message) { return std::string(prefix) + message; };
  const pipeline::StageSeconds& busy = report.seconds;
  if (report.is_complete()) {
    for (const std::string& warning : report.warnings) log_warning(prefixed(warning));
    log_detail(prefixed(
        fmt::format("seconds to open: input {:.3f}, tracker {:.3f}, solver {:.3f}; busy: decode {:.3f}, "
                    "track {:.3f}, solve {:.3f}, write {:.3f}, export {:.3f}",
                    busy.open_input, busy.open_tracker, busy.open_solver, busy.decode, busy.track, busy.solve,
                    busy.write, busy.exports)));
  }
  std::vector<std::string> files(report.written.begin(), report.written.end());
  std::erase(files, "-");
  if (!files.empty()) log_info(prefixed(fmt::format("wrote {}", fmt::join(files, ", "))));
  if (report.is_complete() && report.solution) {
    for (const std::string& line : pipeline::describe_telemetry(*report.solution)) log_info(prefixed(line));
  }
  if (report.is_complete()) log_info(prefixed(closing_line(report)));
  for (const pipeline::Failure& failure : report.failures) log_error(prefixed(failure.message));
}

}  // namespace lktrack::app
