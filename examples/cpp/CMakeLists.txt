cmake_minimum_required(VERSION 3.25)
project(agmen_example LANGUAGES CXX)

find_package(agmen REQUIRED)
add_executable(example example.cc)
target_link_libraries(example PRIVATE agmen::agmen)
