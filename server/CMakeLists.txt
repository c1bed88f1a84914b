add_library(dm_server blind_evaluate.cc keeper.cc session.cc)
target_link_libraries(dm_server PUBLIC dm_ledger dm_watch)

add_executable(darkmatter-server main.cc)
target_link_libraries(darkmatter-server PRIVATE dm_daemon dm_server)
