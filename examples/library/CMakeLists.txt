cmake_minimum_required(VERSION 3.16)
project(sum_column C)

find_package(nsift REQUIRED)
add_executable(sum_column sum_column.c)
target_link_libraries(sum_column PRIVATE nsift::nsift)
