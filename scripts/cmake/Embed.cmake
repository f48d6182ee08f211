# lktrack_embed_text(TARGET FILE) lets TARGET write #include "FILE.inc" for the file's text as a string literal.
# Of an absolute path, only the last part counts as FILE.
function(lktrack_embed_text target name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${name}")
  file(READ "${name}" text)
  if(IS_ABSOLUTE "${name}")
    cmake_path(GET name FILENAME name)
  endif()
  file(CONFIGURE OUTPUT "${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
