# Joins FILES into the function lktrack::tracking::NAME, in the C++ file OUTPUT.
set(code "#include <string>\n\nnamespace lktrack::tracking {\n\nstd::string ${NAME}() {\n  std::string source;\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ "${file}" text)
  string(APPEND code "  source += R\"opencl(#line 1 \"${name}\"\n${text})opencl\";\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}  return source;\n}\n\n}  // namespace lktrack::tracking\n")
