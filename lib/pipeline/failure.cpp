#include "pipeline/failure.hpp"

#include <filesystem>
#include <new>

#include "core/errors.hpp"

namespace lktrack::pipeline {

Failure current_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {Outcome::usage, error.what()};
  } catch (const InputError& error) {
    return {Outcome::input, error.what()};
  } catch (const OutputError& error) {
    return {Outcome::output, error.what()};
  } catch (const DeviceMemoryError& error) {
    return {Outcome::device, error.what(), true};
  } catch (const DeviceError& error) {
    return {Outcome::device, error.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Outcome::input, "cannot read " + error.path1().string() + ": " + error.code().message()};
  } catch (const std::bad_alloc&) {
    return {Outcome::device, "out of memory; lower --max-features, or split the clip with --start and --end",
            true};
  } catch (const std::exception& error) {
    return {Outcome::bug, std::string("this is a bug in lktrack: ") + error.what()};
  }
}

}  // namespace lktrack::pipeline
