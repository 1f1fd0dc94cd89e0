# Writes OUTPUT, a C file that holds each of FILES as a string. See base/embedded.h.
set(text "#include \"base/embedded.h\"\n\nconst struct embedded_file embedded_${NAME}[] = {\n")
foreach(file IN LISTS FILES)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  get_filename_component(name ${file} NAME)
  string(APPEND text "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}    {0, 0},\n};\n")
