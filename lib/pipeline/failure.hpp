#pragma once

#include <string>

namespace lktrack::pipeline {

/// The values are the program's exit codes.
enum class Outcome : unsigned char {
  done = 0,
  bug = 1,
  usage = 2,
  input = 3,
  output = 4,
  device = 5,
  gate = 6,
  batch = 7,
  interrupted = 130,
};

struct Failure {
  Outcome outcome = Outcome::bug;
  std::string message;
  bool is_lack_of_memory = false;
};

/// Describes the exception that is being handled.
Failure current_failure();

}  // namespace lktrack::pipeline
