# What scripts/build does before it configures, for pip. Only root gets the missing packages, since
# pip hides a prompt for a password; anyone else is told the command.

set(scripts ${CMAKE_CURRENT_LIST_DIR}/../scripts)
execute_process(COMMAND ${scripts}/install-packages --no-sudo build python COMMAND_ERROR_IS_FATAL ANY)
if(NOT Kokkos_ROOT AND NOT DEFINED ENV{Kokkos_ROOT})
  execute_process(COMMAND ${scripts}/build-kokkos ${scripts}/../build/kokkos
    COMMAND_ERROR_IS_FATAL ANY)
endif()
