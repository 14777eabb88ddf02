# An installation can be moved, and needs only the CUDA Toolkit and the C and C++ libraries that nvcc itself needs.
cushrink_finds_libraries(cushrink "$ORIGIN/../${CUSHRINK_PRIVATE_DIR}")
install(TARGETS cushrink RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|pthread|rt)\\.so"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib.*/lib(stdc\\+\\+|gcc_s)\\.so"
  DESTINATION ${CUSHRINK_PRIVATE_DIR})

install(FILES cli/share/cushrink.1 DESTINATION share/man/man1)
install(FILES cli/share/completion.bash DESTINATION share/bash-completion/completions RENAME cushrink)
install(FILES cli/share/completion.zsh DESTINATION share/zsh/site-functions RENAME _cushrink)
install(FILES LICENSE NOTICE README.md DESTINATION share/doc/cushrink OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/cushrink)
