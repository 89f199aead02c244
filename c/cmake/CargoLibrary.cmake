# add_cargo_library(NAME MANIFEST) builds a crate of the type cdylib, whose library is called NAME, and
# makes it the imported target NAME. The build is optimised unless CMAKE_BUILD_TYPE is Debug.
function(add_cargo_library name manifest)
  find_program(CARGO cargo REQUIRED)
  set(CARGO_TARGET_DIR "${CMAKE_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    set(profile dev)
    set(folder debug)
  else()
    set(profile release)
    set(folder release)
  endif()
  set(library "${CARGO_TARGET_DIR}/${folder}/${CMAKE_SHARED_LIBRARY_PREFIX}${name}${CMAKE_SHARED_LIBRARY_SUFFIX}")

  add_custom_target(${name}_build ALL
    COMMAND "${CARGO}" build --manifest-path "${manifest}" --profile ${profile} --target-dir "${CARGO_TARGET_DIR}"
    BYPRODUCTS "${library}"
    USES_TERMINAL)
  add_library(${name} SHARED IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${library}" IMPORTED_NO_SONAME TRUE)
  add_dependencies(${name} ${name}_build)
endfunction()
