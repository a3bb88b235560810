# Opens the checkout in NVIDIA's CUDA image, with the GPU and your own Kokkos:
#   Kokkos_ROOT=/path/to/kokkos docker compose run --rm gpu
# and then, inside:  scripts/run 16384 16384 1000
services:
  gpu:
    image: nvidia/cuda:13.0.0-devel-ubuntu24.04
    working_dir: /nijimi
    command: bash
    stdin_open: true
    tty: true
    environment:
      Kokkos_ROOT: ${Kokkos_ROOT:?set Kokkos_ROOT to a Kokkos built with CUDA}
      NIJIMI_PRESET: cuda
    volumes:
      - .:/nijimi
      # The container's builds stay apart from the host's.
      - build:/nijimi/build
      # At the same path: an installed Kokkos remembers where it is.
      - type: bind
        source: ${Kokkos_ROOT}
        target: ${Kokkos_ROOT}
        read_only: true
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

volumes:
  build:
