# The Qt widget, as the library fourfold::qt. Add this folder to your project with add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(fourfold_qt LANGUAGES CXX)

find_package(fourfold 0.2 REQUIRED)
find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets)

add_library(fourfold_qt STATIC FourfoldDriver.cpp FourfoldDriver.h FourfoldWidget.cpp FourfoldWidget.h keys.cpp keys.h)
add_library(fourfold::qt ALIAS fourfold_qt)
set_target_properties(fourfold_qt PROPERTIES AUTOMOC ON)
target_include_directories(fourfold_qt PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fourfold_qt PUBLIC fourfold::shared Qt6::Widgets)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(viewer example/main.cpp)
  target_compile_definitions(viewer PRIVATE SCENE="${CMAKE_CURRENT_SOURCE_DIR}/example/yard.four.json")
  target_link_libraries(viewer PRIVATE fourfold::qt)
endif()
