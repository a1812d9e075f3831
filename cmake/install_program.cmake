set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

install(TARGETS kifumill)
install(PROGRAMS deploy/slurm/kifumill-sbatch TYPE BIN)
install(DIRECTORY configs openings pretrained DESTINATION ${CMAKE_INSTALL_DATADIR}/kifumill)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
# systemd looks in lib/ whatever the architecture.
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system PATTERN *.conf EXCLUDE)
install(FILES deploy/systemd/kifumill.conf DESTINATION lib/sysusers.d)

# The program writes these from its own list of commands, so they cannot go stale.
function(kifumill_install_output option name destination)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:kifumill>]] ${option}
    OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()
kifumill_install_output(--man kifumill.1 ${CMAKE_INSTALL_MANDIR}/man1)
kifumill_install_output(--completion kifumill ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
