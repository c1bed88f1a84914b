add_library(dm_set filter.cc)
target_link_libraries(dm_set PUBLIC dm_base)
