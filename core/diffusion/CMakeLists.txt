add_layer(diffusion
  HOST builtin.cpp case.cpp description.cpp effective.cpp memory_estimate.cpp time_plan.cpp
    reader/geometry.cpp reader/reader.cpp reader/region.cpp reader/solid.cpp
    bench/explicit_benchmarks.cpp bench/problems.cpp bench/steady_benchmarks.cpp
    cut/cell_contents.cpp cut/cut_plan.cpp cut/layers.cpp cut/mosaic.cpp cut/ways.cpp
    cut/apertures.cpp cut/gauges.cpp cut/joint.cpp cut/stack.cpp
    laying/foci.cpp laying/layout.cpp physics/layer_rises.cpp
    explicit/step_lengths.cpp readings/probe.cpp readings/regular_probe.cpp
  KERNELS model.cpp
    physics/material_map.cpp physics/medium.cpp physics/physics.cpp physics/reactions.cpp
    physics/sources.cpp physics/surface.cpp
    readings/flux.cpp readings/inspection.cpp readings/reporter.cpp
    explicit/corrections.cpp
    explicit/general_schedule.cpp explicit/schedule_choice.cpp explicit/single_precision.cpp
    explicit/stepper.cpp explicit/uniform_schedule.cpp
    tuned/mixed_schedule.cpp
    implicit/equation.cpp implicit/implicit_scheme.cpp implicit/linearisation.cpp
    implicit/newton.cpp implicit/steady_scheme.cpp
  BY_FOLDER
  USES model shape solve PRIVATELY fmt::fmt tomlplusplus::tomlplusplus)
