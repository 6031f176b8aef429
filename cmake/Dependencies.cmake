find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(Eigen3 REQUIRED)
