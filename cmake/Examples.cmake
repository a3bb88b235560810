# The examples that are installed, and that `nijimi example` copies. They are named one by one,
# since a run leaves its results beside them. A folder's first file is the case to run first.
set(examples
  chip.toml dam-break.toml density-current.toml floor.toml hydrograph.csv ink.toml
  mountain-wave.toml outdoors.csv package.toml package-power.csv package-trace.toml pipe.toml
  plate.toml quench.toml town.toml wall.toml weld.toml
  catchment/catchment.toml catchment/dem.tif catchment/houses.geojson catchment/landuse.tif
  catchment/rain.csv
  storm-and-flood/storm.toml storm-and-flood/flood.toml storm-and-flood/input_sounding
  supercell/supercell.toml)

set(example_entries "")
foreach(example IN LISTS examples)
  set(source ${PROJECT_SOURCE_DIR}/examples/${example})
  file(READ ${source} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND example_entries "\n  ExampleFile{\"${example}\", \"${bytes}\"sv},")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endforeach()
