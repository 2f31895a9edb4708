# Each program is one component, which cross/package turns into the package of that name.
include(GNUInstallDirs)

# The program prints these itself, so a cross build needs an emulator for them.
function(redtag_install_manual program)
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "No CMAKE_CROSSCOMPILING_EMULATOR, so no man page or completion for ${program}")
    return()
  endif()
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "\" \"" emulator)
  if(emulator)
    set(emulator "\"${emulator}\"")
  endif()
  set(made ${PROJECT_BINARY_DIR}/installed)
  install(CODE "
    execute_process(COMMAND ${emulator} \"$<TARGET_FILE:${program}>\" --man-page
      OUTPUT_FILE \"${made}/${program}.1\" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${emulator} \"$<TARGET_FILE:${program}>\" --completion
      OUTPUT_FILE \"${made}/${program}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT ${program})
  install(FILES ${made}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${program})
  install(FILES ${made}/${program} COMPONENT ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endfunction()

# A unit names the program's place, which `--prefix` decides only when it is installed.
function(redtag_install_unit program unit)
  set(units ${PROJECT_SOURCE_DIR}/config/systemd)
  set(made ${PROJECT_BINARY_DIR}/installed/${unit}.service)
  install(CODE "
    file(READ \"${units}/hardening\" hardening)
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
    get_filename_component(bindir \"${CMAKE_INSTALL_BINDIR}\" ABSOLUTE BASE_DIR \"\${prefix}\")
    configure_file(\"${units}/${unit}.service\" \"${made}\" @ONLY)" COMPONENT ${program})
  install(FILES ${made} DESTINATION lib/systemd/system COMPONENT ${program})
endfunction()

function(redtag_install program)
  install(TARGETS ${program} COMPONENT ${program})
  redtag_install_manual(${program})
  foreach(unit IN LISTS ARGN)
    redtag_install_unit(${program} ${unit})
  endforeach()
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${program} COMPONENT ${program})
  install(DIRECTORY config/rules config/templates config/prometheus
    DESTINATION ${CMAKE_INSTALL_DATADIR}/${program} COMPONENT ${program})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed)
redtag_install(redtag redtag)
if(TARGET redtag-hub)
  redtag_install(redtag-hub redtag-hub redtag-broker)
endif()
