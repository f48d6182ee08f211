#pragma once

// Data goes to standard output, everything else to standard error. Any thread may call these.

#include <string_view>

#include "pipeline/job.hpp"

namespace lktrack::app {

enum class Verbosity : unsigned char { quiet, normal, verbose, story };

void set_verbosity(Verbosity verbosity);

/// Throws OutputError if standard output is full or closed.
void print_data(std::string_view text);

void log_error(std::string_view message);
void log_warning(std::string_view message);
void log_info(std::string_view message);
void log_detail(std::string_view message);

/// What prints the story of a solve, each line after `prefix`. It is empty unless -vv was given.
std::function<void(std::string_view)> story_logger(const std::string& prefix = "");

/// Draws a progress bar, if standard error is a terminal. The next message replaces it.
void show_progress(const pipeline::Progress& progress);

/// A job's warnings, closing line and errors, each after `prefix`.
void log_report(const pipeline::JobReport& report, std::string_view prefix = "");

}  // namespace lktrack::app
