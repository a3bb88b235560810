#!/usr/bin/env bash
# sbatch scripts/slurm/gpu.sbatch CASE.toml [--resume]
# One rank for each GPU. Each sees all of its node's GPUs, and takes one by its place on the node.
#SBATCH --job-name=nijimi
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
# Five minutes before the limit, the ranks are told to leave a checkpoint.
#SBATCH --signal=TERM@300
set -euo pipefail

# Open MPI needs pmix, and MPICH pmi2. `srun --mpi=list` shows what the cluster has.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
launch=(srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores "${NIJIMI:-build/mpi-cuda/bin/nijimi}")
"${launch[@]}" info
"${launch[@]}" run "$@"
