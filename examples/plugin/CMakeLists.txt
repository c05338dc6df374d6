cmake_minimum_required(VERSION 4.4)
project(two_piece_t LANGUAGES CXX)

if(NOT TARGET mest::mest)
  find_package(mest REQUIRED)
endif()

add_library(two_piece_t MODULE plugin.cpp)
target_link_libraries(two_piece_t PRIVATE mest::mest)
