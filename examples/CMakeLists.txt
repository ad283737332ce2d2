add_subdirectory(galaxy)
add_subdirectory(device_launch)
add_subdirectory(c)
