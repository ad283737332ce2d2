add_subdirectory(galaxy)
add_subdirectory(device_launch)
