# Writes to COPY the file SOURCE with the text RIGHT replaced by WRONG.
file(READ ${SOURCE} text)
string(FIND "${text}" "${RIGHT}" place)
if(place EQUAL -1)
  message(FATAL_ERROR "${SOURCE} no longer has '${RIGHT}': update tests/simulation/CMakeLists.txt")
endif()
string(REPLACE "${RIGHT}" "${WRONG}" text "${text}")
file(WRITE ${COPY} "${text}")
