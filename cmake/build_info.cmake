# Writes OUTPUT, the header that says how the program was built. It is touched only on a change.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT COMMIT)
  set(COMMIT unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} ESCAPE_QUOTES @ONLY CONTENT [[
#define BUILD_VERSION "@VERSION@"
#define BUILD_COMMIT "@COMMIT@"
#define BUILD_COMPILER "@COMPILER@"
#define BUILD_FLAGS "@FLAGS@"
#define BUILD_MODULES "@MODULES@"
]])
