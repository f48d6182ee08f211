#include <algorithm>
#include <cstdlib>

#include "command.hpp"
#include "console.hpp"
#include "signals.hpp"

namespace lktrack::app {

std::vector<Command> all_commands() {
  return {track_command(),     solve_command(),  follow_command(),    plane_command(),
          stabilize_command(), batch_command(),  compare_command(),   probe_command(),
          devices_command(),   manual_command(), completion_command()};
}

namespace {

pipeline::Outcome run_command_line(std::span<const std::string> words) {
  const std::vector<Command> commands = all_commands();
  const auto named = words.empty()
                         ? commands.end()
                         : std::ranges::find(commands.begin() + 1, commands.end(), words[0], &Command::name);
  const Command& command = named == commands.end() ? commands.front() : *named;
  const std::optional<Arguments> arguments = parse_arguments(command, words.subspan(named != commands.end()));
  if (!arguments) return pipeline::Outcome::done;
  apply_settings(command.groups, arguments->settings);
  return command.run(*arguments);
}

}  // namespace
}  // namespace lktrack::app

int main(int count, char** words) {
  using namespace lktrack;
  app::ignore_write_signals();
  // NVIDIA's driver opens eight work queues for each context, which is slow, and one clip needs only one.
  if (count < 2 || std::string_view(words[1]) != "batch") setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  pipeline::Outcome outcome = pipeline::Outcome::bug;
  try {
    outcome = app::run_command_line(std::vector<std::string>(words + 1, words + count));
  } catch (...) {
    const pipeline::Failure failure = pipeline::current_failure();
    app::log_error(failure.message);
    outcome = failure.outcome;
  }
  // An abandoned solver may still be running, so nothing may be destroyed.
  if (app::is_interrupted())
    std::quick_exit(outcome == pipeline::Outcome::done ? 0 : 128 + app::caught_signal());
  return static_cast<int>(outcome);
}
