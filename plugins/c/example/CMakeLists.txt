cmake_minimum_required(VERSION 3.21)
project(simulate LANGUAGES C)

find_package(fourfold 0.2 REQUIRED)
add_executable(simulate simulate.c)
target_link_libraries(simulate PRIVATE fourfold::static)
